#include "runtime/library/CopyCache.h"

#include "common/Limits.h"

#include <algorithm>
#include <bitset>
#include <numeric>

namespace calltailor::jit {

constexpr size_t SlotCount = size_t(1) << SlotBits;

static size_t slotIndex(uint64_t Hash, uint64_t Factor) {
  return (Hash * Factor) >> (64 - SlotBits);
}

CopyCache::CopyCache(Site &At)
    : KeyLength(At.KeyLength), Empty(At.Table.load()[FirstSlot]),
      Table(FirstSlot + SlotCount) {
  std::fill(Table.begin() + FirstSlot, Table.end(), Empty);
  Table[Multiplier] = KeyMixer;
  open({nullptr, SIZE_MAX});
  At.Table = Table.data();
}

void CopyCache::open(Block Range) {
  Table[FrozenBegin] = reinterpret_cast<uintptr_t>(Range.Begin);
  Table[FrozenSize] = OpenSize = Range.Size;
}

bool CopyCache::isFull() const {
  return Entries.size() >= limits::RunTimeCopies;
}

void *CopyCache::find(const uint64_t *Key) const {
  for (const Entry &One : Entries)
    if (One.IsListed && std::equal(One.Key.begin(), One.Key.end(), Key))
      return One.Holds.Code;
  return nullptr;
}

Word &CopyCache::slotOf(const Entry &One) {
  return Table[FirstSlot + slotIndex(One.Words[EntryHash], Table[Multiplier])];
}

/// Looks for a multiplier that gives each key a slot of its own. Without one, a
/// key loses its slot, and its calls find it here.
void CopyCache::list(Entry &New) {
  auto Separates = [&](uint64_t Factor) {
    std::bitset<SlotCount> Taken;
    return std::all_of(Entries.begin(), Entries.end(), [&](const Entry &One) {
      size_t Index = slotIndex(One.Words[EntryHash], Factor);
      return !One.IsListed || (!Taken[Index] && Taken.set(Index)[Index]);
    });
  };
  // With all the keys, one in 3,000 multipliers does.
  constexpr unsigned Tries = 50000;
  uint64_t Factor = Table[Multiplier];
  for (unsigned Try = 0; slotOf(New) != Empty && Try < Tries; ++Try) {
    Factor = (Factor * KeyMixer + (Factor >> 32)) | 1;
    if (!Separates(Factor))
      continue;
    std::fill(Table.begin() + FirstSlot, Table.end(), Empty);
    Table[Multiplier] = Factor;
    for (const Entry &One : Entries)
      if (One.IsListed && &One != &New)
        slotOf(One) = reinterpret_cast<uintptr_t>(One.Words.data());
  }
  slotOf(New) = reinterpret_cast<uintptr_t>(New.Words.data());
}

void CopyCache::add(const uint64_t *Key, Copy New) {
  if (Spare.empty())
    Spare.push_back({std::vector<Word>(EntryHash + KeyLength)});
  Entry &Added = Spare.front();
  Added.Key.assign(Key, Key + KeyLength);
  Added.Holds = std::move(New);
  Added.IsListed = true;
  // A call may still have this entry in hand. It reads the hash first, so that
  // is written last.
  Added.Words[EntryCode] = reinterpret_cast<uintptr_t>(Added.Holds.Code);
  std::copy(Key + 1, Key + KeyLength, Added.Words.begin() + EntryHash + 1);
  Added.Words[EntryHash] = std::accumulate(
      Key + 1, Key + KeyLength, Key[0],
      [](uint64_t Hash, uint64_t Next) { return Hash * WordMixer + Next; });
  Entries.splice(Entries.end(), Spare, Spare.begin());
  list(Added);
}

std::vector<Copy> CopyCache::drop(const Arena &Released) {
  for (Entry &One : Entries)
    if (One.IsListed && One.Holds.Read.count(&Released) > 0) {
      One.IsListed = false;
      if (slotOf(One) == reinterpret_cast<uintptr_t>(One.Words.data()))
        slotOf(One) = Empty;
    }
  // Data may only seem to point into the released arena, so the other copies
  // may be running. They stay until their own key goes.
  std::vector<Copy> Unused;
  for (auto Next = Entries.begin(); Next != Entries.end();)
    if (auto One = Next++; One->Holds.InKey.count(&Released) > 0) {
      Spare.splice(Spare.end(), Entries, One);
      Table[FrozenSize] = OpenSize;
      Unused.push_back(std::move(One->Holds));
    }
  return Unused;
}

std::vector<Copy> CopyCache::dropAll() {
  std::vector<Copy> Unused;
  Unused.reserve(Entries.size());
  for (Entry &One : Entries)
    Unused.push_back(std::move(One.Holds));
  Entries.clear();
  return Unused;
}

} // namespace calltailor::jit
