-- Errors from hot code name the same line, variable and traceback, and a stack overflow is caught.
local function add(record, by) return record.inner.value + by end
local function divide(a, b) return a // b + a % b end
local function deep(n) return n == 0 and 0 or 1 + deep(n - 1) end
return function(round)
  local sum, messages, record = 0, {}, { inner = { value = 1 } }
  for i = 1, 30000 do sum = sum + add(record, i) + divide(i, i % 7 + 1) end
  for _, bad in ipairs({ { add, {}, 1 }, { add, record, {} }, { add, nil }, { divide, 1, 0 }, { divide, 1, "x" } }) do
    messages[#messages + 1] = select(2, xpcall(bad[1], debug.traceback, bad[2], bad[3])):match("[^\n]*\n[^\n]*\n[^\n]*")
  end
  messages[#messages + 1] = tostring(select(2, pcall(deep, round % 4 == 0 and -1 or 5000)))
  return sum .. table.concat(messages, "\n")
end
