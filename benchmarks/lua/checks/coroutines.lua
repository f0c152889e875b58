-- Yields through pcall, metamethods and iterators, and coroutines that are closed or dropped while they wait.
local lazy = setmetatable({}, { __index = function(_, key) return coroutine.yield(key) * 2 end,
                                __lt = function() return coroutine.yield(1) > 3 end })
local closed = 0
local function body(n)
  local guard <close> = setmetatable({}, { __close = function() closed = closed + 1 end })
  local sum = 0
  for i = 1, n do
    sum = sum + lazy[i] + select(2, pcall(coroutine.yield, i)) + (lazy < lazy and 1 or 0)
    for value in function(_, last) return last < 2 and coroutine.yield(last) and last + 1 or nil end, nil, 0 do
      sum = sum + value
    end
  end
  return sum
end
return function(round)
  local total = 0
  for n = 1, 3000 do
    local task, steps = coroutine.create(body), 0
    local _, value = coroutine.resume(task, n % 20)
    while coroutine.status(task) ~= "dead" and steps < 60 do
      _, value = coroutine.resume(task, round % 2 == 0 and steps or steps + 0.5)
      steps = steps + 1
    end
    total = total + value
    if n % 2 == 0 then coroutine.close(task) end
  end
  return total .. " " .. closed
end
