-- Operators as metamethods, and variable arguments.
local Vector = {}
local function vector(x, y) return setmetatable({ x = x, y = y }, Vector) end
Vector.__add = function(a, b) return vector(a.x + b.x, a.y + b.y) end
Vector.__mul = function(a, by) return vector(a.x * by, a.y * by) end
local function sum(first, ...)
  if select("#", ...) == 0 then return first end
  return first + sum(...)
end
return function()
  local at, speed = vector(0.0, 0.0), vector(1.0, 0.5)
  for i = 1, 100000 do at = sum(at, speed * 0.25, vector(i % 3, 0.0)) end
  return string.format("%.1f", at.x + at.y)
end
