-- Hot functions are collected while their caller runs, and others with other constants take their memory.
local finalized = 0
-- Code that never runs makes a chunk so large that it is frozen, however many are loaded.
local padding = "local x = ... if not x then " .. ("x = x + 1 "):rep(260) .. "end "
local function make(n)
  return load(padding .. ("if x > %d then return x %% %d + %d.5 end return #'%s'"):format(n, n + 2, n, ("s"):rep(n % 9)))
end
return function(round)
  local sum, step = 0, make(round)
  for i = 1, 120000 do
    sum = sum + step(i)
    if i % (round % 3 == 0 and 500 or 50000) == 0 then
      step = nil
      setmetatable({}, { __gc = function() finalized = finalized + 1 end })
      collectgarbage()
      step = make(i % 97)
    end
  end
  collectgarbage()
  return sum .. " " .. finalized
end
