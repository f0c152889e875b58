-- A quicksort and a binary heap, each with a comparison that is passed in.
local function sort(a, low, high, less)
  while low < high do
    local pivot, i, j = a[math.floor((low + high) / 2)], low, high
    while i <= j do
      while less(a[i], pivot) do i = i + 1 end
      while less(pivot, a[j]) do j = j - 1 end
      if i <= j then a[i], a[j] = a[j], a[i]; i, j = i + 1, j - 1 end
    end
    sort(a, low, j, less)
    low = i
  end
end
local function push(heap, value)
  local at = #heap + 1
  while at > 1 and heap[math.floor(at / 2)] > value do heap[at] = heap[math.floor(at / 2)]; at = math.floor(at / 2) end
  heap[at] = value
end
return function()
  local a, heap, seed = {}, {}, 11
  for i = 1, 100000 do seed = seed * 75 % 65537; a[i] = seed; push(heap, seed) end
  sort(a, 1, #a, function(x, y) return x < y end)
  return a[500] + a[90000] + heap[7]
end
