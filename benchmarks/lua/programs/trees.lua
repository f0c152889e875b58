-- Allocation and collection: binary trees that are built and walked.
local function build(depth)
  if depth == 0 then return {} end
  return { build(depth - 1), build(depth - 1) }
end
local function count(tree)
  if not tree[1] then return 1 end
  return 1 + count(tree[1]) + count(tree[2])
end
return function()
  local sum = 0
  for _ = 1, 60 do sum = sum + count(build(12)) end
  return sum
end
