-- Debian's lua-penlight: classes, lists, sets, a lexer and templates.
local class, List, Set, lexer = require("pl.class"), require("pl.List"), require("pl.Set"), require("pl.lexer")
local tablex, template = require("pl.tablex"), require("pl.template")
local Item = class()
function Item:_init(id) self.id, self.tags = id, List({ id % 3, id % 5 }) end
function Item:weight() return self.tags:reduce("+") + self.id end
return function()
  local items = List.range(1, 12000):map(Item):filter(function(item) return item:weight() % 4 > 0 end)
  local total = Set.len(Set(items:map(Item.weight))) + #tablex.deepcopy(items:slice(1, 2000))
  for _, value in lexer.lua(("local x = f(1, 'two') + y.z\n"):rep(500)) do total = total + #tostring(value) end
  for n = 1, 200 do total = total + #template.substitute("# for i = 1, n do\n$(i * n),\n# end\n", { n = n % 9 }) end
  return total
end
