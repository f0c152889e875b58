-- Debian's lua-check on some of its own files: a large program with no hot spot.
package.path = package.path .. ";/usr/share/lua/5.1/?/init.lua"
local luacheck = require("luacheck")
local sources = {}
for index, name in ipairs({ "parser", "lexer", "options", "filter", "format", "stages/linearize" }) do
  local file = assert(io.open("/usr/share/lua/5.1/luacheck/" .. name .. ".lua"))
  sources[index] = file:read("*a")
  file:close()
end
return function()
  local report = luacheck.check_strings(sources, { std = "none" })
  return report.warnings .. " " .. report.errors
end
