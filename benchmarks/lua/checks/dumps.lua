-- A hot function is dumped as it was written, and what is loaded from that gets hot too.
local function collatz(limit)
  local steps = 0
  for n = 1, limit do
    while n > 1 do n, steps = n % 2 == 0 and n // 2 or 3 * n + 1, steps + 1 end
  end
  return steps
end
local first = string.dump(collatz)
return function(round)
  local twin = load(string.dump(collatz, round % 2 == 0), "twin", "b")
  return collatz(1500) .. " " .. twin(1500 + round) .. " " .. tostring(first == string.dump(collatz))
end
