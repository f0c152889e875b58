#include "runtime/library/AddressSpace.h"

#include "common/JitSite.h"
#include "runtime/library/Heap.h"

#include <algorithm>
#include <sys/mman.h>

namespace calltailor::jit {

constexpr unsigned PageClass = 12;
constexpr size_t FirstRegion = 1 << 20;

/// To reserve room would use up a limit that the program may yet set. So this
/// is a place that other mappings are unlikely to reach.
static uint64_t quietPlace() {
  constexpr uint64_t Away = uint64_t(1) << 39;
  uint64_t Own = addressOf(reinterpret_cast<void *>(quietPlace)) & -PageSize;
  return Own > 2 * Away ? Own - Away : Own + Away / 16;
}

bool AddressSpace::grow(size_t Least) {
  if (Count == MaxRegions)
    return false;
  Block Last = Count > 0 ? Regions[Count - 1].Bytes : Block{quietPlace(), 0};
  for (size_t Size = std::max({Least, FirstRegion, 2 * Last.Size});
       Size >= Least; Size /= 2) {
    size_t Records = Size / PageSize * sizeof(Page);
    void *Pages = mapPages(nullptr, Records, PROT_READ | PROT_WRITE);
    void *Begin =
        Pages ? mapPages(pointerTo(Last.Begin + Last.Size), Size, PROT_READ)
              : nullptr;
    if (Begin) {
      Rest = {addressOf(Begin), Size};
      Regions[Count] = {Rest, static_cast<Page *>(Pages)};
      ++Count;
      return true;
    }
    if (Pages)
      munmap(Pages, Records);
  }
  return false;
}

Span *AddressSpace::take(size_t Bytes) {
  unsigned Class = classOf(Bytes, PageClass);
  if (Span *Old = Free[Class]) {
    Free[Class] = Old->Next;
    return Old;
  }
  size_t Size = size_t(1) << Class;
  Span *New = Size <= Rest.Size || grow(Size) ? create<Span>() : nullptr;
  if (!New)
    return nullptr;
  New->Begin = pointerTo(Rest.Begin);
  New->Class = Class;
  Page *First = pageAt(Rest.Begin);
  for (size_t Index = 0; Index < Size / PageSize; ++Index)
    First[Index].Owner.store(New, std::memory_order_release);
  Rest = {Rest.Begin + Size, Rest.Size - Size};
  return New;
}

void AddressSpace::giveBack(Span &Unused) {
  Page *First = pageAt(addressOf(Unused.Begin));
  for (size_t Index = 0; Index * PageSize < Unused.Used; ++Index)
    First[Index].FirstAllocation = 0;
  Unused.Serial = 0;
  Unused.Owner = nullptr;
  Unused.Used = 0;
  if (!mapPages(Unused.Begin, Unused.size(), PROT_READ, MAP_FIXED))
    return; // The process has too many mappings, so these pages are lost.
  Unused.Next = Free[Unused.Class];
  Free[Unused.Class] = &Unused;
}

AddressSpace::Page *AddressSpace::pageAt(uint64_t Address) const {
  for (size_t Index = Count.load(std::memory_order_acquire); Index-- > 0;)
    if (const Region &One = Regions[Index]; One.Bytes.contains(Address))
      return One.Pages + (Address - One.Bytes.Begin) / PageSize;
  return nullptr;
}

uint64_t AddressSpace::begin() {
  return Count > 0 || grow(PageSize) ? Regions[0].Bytes.Begin : 0;
}

bool AddressSpace::isNear(uint64_t Address) const {
  return Count > 0 && (Address - Regions[0].Bytes.Begin) >> FrozenBits == 0;
}

void AddressSpace::listRegions(Block (&Into)[MaxRegions]) const {
  for (size_t Index = 0; Index < MaxRegions; ++Index)
    Into[Index] = Regions[Index].Bytes;
}

} // namespace calltailor::jit
