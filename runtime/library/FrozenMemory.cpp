#include "runtime/library/FrozenMemory.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace calltailor::jit {

/// Bytes that stay free at the end of a chunk. A pointer to the end of one
/// block, or just before the next, must not be taken for one into the other.
constexpr size_t Slack = 64;

static size_t roundUp(size_t Size, size_t Unit) {
  return (Size + Unit - 1) / Unit * Unit;
}

Arena::~Arena() try {
  for (const Chunk &One : Chunks)
    Space.free(One.Begin, One.Reserved);
} catch (const std::bad_alloc &) {
  return; // The pages cannot be listed as free, so they are lost.
}

Arena *FrozenMemory::find(const Registry &In, const void *Key) {
  auto Found = In.find(Key);
  return Found == In.end() ? nullptr : Found->second.get();
}

Arena *FrozenMemory::createArena() {
  auto New = std::make_shared<Arena>(Space);
  Arenas.emplace(New.get(), New);
  return New.get();
}

void *FrozenMemory::allocate(Arena &In, size_t Size) {
  if (In.IsFrozen || Size > Space.range().Size)
    return nullptr;
  Size = std::max<size_t>(Size, 1);
  Arena::Chunk Last = In.Chunks.empty() ? Arena::Chunk{} : In.Chunks.back();
  size_t Start = roundUp(Last.Used, alignof(std::max_align_t));
  if (Start + Size + Slack > Last.Reserved) {
    constexpr size_t LargestStep = 1 << 20;
    size_t Reserved = std::max(roundUp(Size + Slack, Space.PageSize),
                               std::min(2 * Last.Reserved, LargestStep));
    char *Pages = Space.allocate(Reserved);
    if (!Pages)
      return nullptr;
    In.Chunks.push_back({Pages, 0, Reserved});
    Start = 0;
  }
  In.Chunks.back().Used = Start + Size;
  return In.Chunks.back().Begin + Start;
}

void FrozenMemory::freeze(Arena &Whole) {
  if (std::exchange(Whole.IsFrozen, true))
    return;
  std::vector<Block> All;
  for (const Arena::Chunk &One : Whole.Chunks)
    if (Space.makeReadOnly(One.Begin, One.Reserved))
      All.push_back({One.Begin, One.Used});
  if (All.size() < Whole.Chunks.size()) // The system has left one writable.
    return;
  std::sort(All.begin(), All.end(),
            [](Block A, Block B) { return A.Begin < B.Begin; });
  Whole.Frozen = std::move(All);
  for (Block One : Whole.Frozen)
    Frozen[reinterpret_cast<uintptr_t>(One.Begin)] = {One, Arenas.at(&Whole)};
}

const void *FrozenMemory::freezeCopy(const void *Data, size_t Size) {
  if (!Data && Size > 0)
    return nullptr;
  Arena &New = *createArena();
  void *Copy = allocate(New, Size);
  if (Copy && Data)
    std::memcpy(Copy, Data, Size);
  freeze(New);
  if (!Space.isReadOnly(reinterpret_cast<uintptr_t>(Copy))) {
    release(New);
    return nullptr;
  }
  auto Entry = Arenas.extract(&New);
  Entry.key() = Copy;
  Copies.insert(std::move(Entry));
  return Copy;
}

void FrozenMemory::release(Arena &Whole) {
  Whole.IsReleased = true;
  for (const Arena::Chunk &One : Whole.Chunks)
    Frozen.erase(reinterpret_cast<uintptr_t>(One.Begin));
  if (Arenas.erase(&Whole) == 0)
    Copies.erase(static_cast<const void *>(Whole.Chunks.front().Begin));
}

FrozenMemory::Place FrozenMemory::frozenAt(uint64_t Address) const {
  auto After = Frozen.upper_bound(Address);
  if (After == Frozen.begin())
    return {};
  const auto &[Begin, Found] = *std::prev(After);
  return Address - Begin <= Found.Bytes.Size ? Found : Place{};
}

} // namespace calltailor::jit
