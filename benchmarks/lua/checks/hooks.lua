-- Hooks that start and stop within hot code see the same lines, calls and counts, and may change its variables.
local function square(x) return x * x end
local function work(turns, at, start)
  local sum = 0
  for i = 1, turns do
    if i == at then start() end
    sum = sum + square(i % 10)
  end
  return sum
end
return function(round)
  local trace = 0
  local function hook(event, line)
    trace = (trace * 31 + #event + (line or 0)) % 1000003
    if event == "count" and debug.getlocal(2, 4) == "sum" then debug.setlocal(2, 4, 0.5) end
  end
  local mask = ({ "l", "cr", "", "lcr" })[round % 4 + 1]
  local plain = work(50000)
  local hooked = work(20000, 19000, function() debug.sethook(hook, mask, mask == "" and 97 or 0) end)
  debug.sethook()
  return plain .. " " .. hooked .. " " .. trace
end
