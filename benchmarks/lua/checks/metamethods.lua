-- One hot function meets integers, floats, strings and tables with metamethods, and a metatable that changes.
local Meta = {}
for _, name in ipairs({ "add", "sub", "mul", "idiv", "mod", "band", "shl", "unm", "len", "concat", "call" }) do
  Meta["__" .. name] = function() return #name end
end
Meta.__eq, Meta.__le = function() return true end, function() return false end
local function mix(a, b) return (a + b) * 2 - a // b + a % b + -a + #tostring(a .. b) + (a == b and 1 or 0) end
local base = { field = 1 }
local object = setmetatable({}, { __index = base, __newindex = function(_, key, value) base[key] = value % 100 end })
return function(round)
  local values = { 7, 2.5, "12", setmetatable({}, Meta), math.mininteger, 1e308 }
  local a, sum = values[round % #values + 1], 0
  for i = 1, 20000 do
    sum = (sum + mix(i % 1000 == 0 and a or i, round % 3 == 0 and 1.5 or 3) % 1000 + object.field) % 1e9
    sum = sum == sum and sum or 0
    object.field = i
    if i == 15000 then rawset(object, "field", round % 2 == 0 and 5 or nil) end
  end
  return string.format("%.2f", sum)
end
