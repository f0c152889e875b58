-- Floats in local variables, and a product of matrices.
return function()
  local inside, size = 0, 250
  for row = 0, size - 1 do
    for column = 0, size - 1 do
      local cx, cy, x, y, turns = 2 * column / size - 1.5, 2 * row / size - 1, 0.0, 0.0, 0
      while turns < 80 and x * x + y * y < 4 do x, y, turns = x * x - y * y + cx, 2 * x * y + cy, turns + 1 end
      if turns == 80 then inside = inside + 1 end
    end
  end
  local a, c = {}, 0.0
  for i = 1, 120 do a[i] = {}; for j = 1, 120 do a[i][j] = (i - j) / 8 end end
  for i = 1, 120 do for j = 1, 120 do for k = 1, 120 do c = c + a[i][k] * a[k][j] end end end
  return string.format("%d %.1f", inside, c)
end
