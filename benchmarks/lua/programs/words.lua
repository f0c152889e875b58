-- Strings: a lexer that looks at one byte at a time, and counts in a table.
local text = ("local value = 12 + other_name * (345 - x) -- a remark\nreturn value .. 'text'\n"):rep(400)
local function kind(byte)
  if byte >= 97 and byte <= 122 or byte == 95 then return "name" end
  if byte >= 48 and byte <= 57 then return "number" end
  return byte <= 32 and "blank" or "sign"
end
return function()
  local counts, total = {}, 0
  for _ = 1, 20 do
    local at = 1
    while at <= #text do
      local own, last = kind(text:byte(at)), at
      while own ~= "sign" and last < #text and kind(text:byte(last + 1)) == own do last = last + 1 end
      local word = text:sub(at, last)
      counts[word], at = (counts[word] or 0) + 1, last + 1
    end
  end
  for word, count in pairs(counts) do total = total + #word * count end
  return total
end
