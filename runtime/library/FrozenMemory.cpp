#include "runtime/library/FrozenMemory.h"

#include "common/Limits.h"
#include "runtime/library/Heap.h"

#include <algorithm>
#include <cstring>
#include <sys/mman.h>
#include <utility>

namespace calltailor::jit {

constexpr size_t SlabSize = 1 << 16;

/// Bytes that stay free after an object. A pointer to its end, or to one
/// element before the next, must not be taken for one into the other.
static size_t slackFor(size_t Size) { return std::clamp<size_t>(Size, 32, 64); }

Span *FrozenMemory::spanAt(uint64_t Address) const {
  AddressSpace::Page *Found = Space.pageAt(Address);
  return Found ? Found->Owner.load(std::memory_order_acquire) : nullptr;
}

/// Null unless \p In is a slab.
static FrozenObject *slotAt(const Span &In, uint64_t Address) {
  FrozenObject *Slots = In.Slots.load(std::memory_order_acquire);
  return Slots ? Slots + ((Address - addressOf(In.Begin)) >> In.SlotClass)
               : nullptr;
}

Arena *FrozenMemory::createArena() {
  auto *New = create<Arena>();
  if (New)
    New->Self = New;
  return New;
}

Arena *FrozenMemory::arenaAt(void *Handle) {
  auto *Found = static_cast<Arena *>(Handle);
  return Found && Found->Self == Found ? Found : nullptr;
}

void *FrozenMemory::allocate(Arena &In, size_t Size) {
  if (In.IsClosed || Size > limits::FrozenBytes)
    return nullptr;
  Size = std::max<size_t>(Size, 1);
  size_t Needed = Size + slackFor(SIZE_MAX);
  Span *Last = In.Chunks;
  constexpr size_t Alignment = alignof(std::max_align_t);
  size_t Start = Last ? (Last->Used + Alignment - 1) & -Alignment : 0;
  if (!Last || Start + Needed > Last->size()) {
    constexpr size_t LargestStep = 1 << 20;
    Last = Space.take(
        std::max(Needed, Last ? std::min(2 * Last->size(), LargestStep) : 0));
    if (!Last)
      return nullptr;
    if (mprotect(Last->Begin, Last->size(), PROT_READ | PROT_WRITE) != 0)
      return Space.giveBack(*Last), nullptr;
    Last->Owner = &In;
    Last->Next = std::exchange(In.Chunks, Last);
    Start = 0;
  }
  Last->Used = Start + Size;
  uint16_t &First =
      Space.pageAt(addressOf(Last->Begin) + Start)->FirstAllocation;
  if (First == 0)
    First = 1 + Start % PageSize;
  return Last->Begin + Start;
}

void FrozenMemory::freeze(Arena &Whole) {
  if (std::exchange(Whole.IsClosed, true))
    return;
  for (Span *One = Whole.Chunks; One; One = One->Next)
    if (mprotect(One->Begin, One->size(), PROT_READ) != 0)
      return; // The system has left it writable, so none of the arena counts.
  Whole.Whole.Serial = newSerial();
  for (Span *One = Whole.Chunks; One; One = One->Next)
    One->Serial = Serials;
}

void FrozenMemory::release(Arena &Whole) {
  while (Span *One = Whole.Chunks) {
    Whole.Chunks = One->Next;
    Space.giveBack(*One);
  }
  Whole.Self = nullptr;
  deallocate(&Whole, sizeof Whole);
}

bool FrozenMemory::addSlab(unsigned Class) {
  size_t Count = SlabSize >> Class;
  auto *Slots =
      static_cast<FrozenObject *>(jit::allocate(Count * sizeof(FrozenObject)));
  Span *New = Slots ? Space.take(SlabSize) : nullptr;
  if (!New)
    return deallocate(Slots, Count * sizeof(FrozenObject)), false;
  for (size_t Index = Count; Index-- > 0;)
    Slots[Index].NextFreeSlot =
        std::exchange(Free[Class].First, New->Begin + (Index << Class));
  Free[Class].Count += Count;
  New->SlotClass = Class;
  New->Slots = Slots;
  return true;
}

const void *FrozenMemory::freezeSmall(const void *Data, size_t Size,
                                      unsigned Class) {
  if (!Free[Class].First && !addSlab(Class))
    return nullptr;
  char *Copy = Free[Class].First,
       *Page = pointerTo(addressOf(Copy) & -PageSize);
  if (mprotect(Page, PageSize, PROT_READ | PROT_WRITE) != 0)
    return nullptr;
  std::memset(Copy, 0, size_t(1) << Class);
  if (Data)
    std::memcpy(Copy, Data, Size);
  // That joins what the first call has split, so it needs no more mappings.
  mprotect(Page, PageSize, PROT_READ);
  Span &Slab = *spanAt(addressOf(Copy));
  FrozenObject &New = *slotAt(Slab, addressOf(Copy));
  Free[Class] = {New.NextFreeSlot, Free[Class].Count - 1};
  ++Slab.Used;
  New.Users = nullptr;
  New.Size = Size;
  New.Serial = newSerial();
  return Copy;
}

const void *FrozenMemory::freezeCopy(const void *Data, size_t Size) {
  if ((!Data && Size > 0) || Size > limits::FrozenBytes)
    return nullptr;
  if (unsigned Class = classOf(Size + slackFor(Size), 6); Class <= LargestSlot)
    return freezeSmall(Data, Size, Class);
  Arena *New = createArena();
  if (!New)
    return nullptr;
  New->IsCopy = true;
  void *Copy = allocate(*New, Size);
  if (Copy)
    std::memcpy(Copy, Data, Size);
  freeze(*New);
  if (serialAt(addressOf(Copy)) != 0)
    return Copy;
  release(*New);
  return nullptr;
}

FrozenObject *FrozenMemory::copyAt(const void *Data) const {
  FrozenObject *Found = objectAt(addressOf(Data));
  const Span *In = Found ? spanAt(addressOf(Data)) : nullptr;
  bool IsStart =
      In && (In->Owner ? In->Owner->IsCopy && In->Begin == Data
                       : addressOf(Data) % (size_t(1) << In->SlotClass) == 0);
  return IsStart ? Found : nullptr;
}

void FrozenMemory::releaseCopy(const void *Data) {
  Span &In = *spanAt(addressOf(Data));
  if (In.Owner)
    return release(*In.Owner);
  FreeSlots &Same = Free[In.SlotClass];
  FrozenObject &Old = *slotAt(In, addressOf(Data));
  Old.Serial = 0;
  Old.NextFreeSlot = std::exchange(Same.First, pointerTo(addressOf(Data)));
  ++Same.Count;
  if (--In.Used == 0 && Same.Count > 2 * (SlabSize >> In.SlotClass))
    madvise(In.Begin, SlabSize, MADV_DONTNEED);
}

FrozenObject *FrozenMemory::objectAt(uint64_t Address) const {
  if (serialAt(Address) == 0)
    return nullptr;
  const Span &In = *spanAt(Address);
  if (FrozenObject *Slot = slotAt(In, Address))
    return Address % (size_t(1) << In.SlotClass) <= Slot->Size ? Slot : nullptr;
  return Address - addressOf(In.Begin) <= In.Used ? &In.Owner->Whole : nullptr;
}

size_t FrozenMemory::blocksAt(uint64_t Address, Block *Into,
                              size_t Room) const {
  const Span &In = *spanAt(Address);
  if (FrozenObject *Slot = slotAt(In, Address)) {
    *Into = {Address & -(size_t(1) << In.SlotClass), Slot->Size};
    return 1;
  }
  size_t Count = 0;
  for (const Span *One = In.Owner->Chunks; One; One = One->Next) {
    if (Count == Room)
      return 0;
    Into[Count++] = {addressOf(One->Begin), One->Used};
  }
  return Count;
}

uint32_t FrozenMemory::serialAt(uint64_t Address) const {
  const Span *In = spanAt(Address);
  if (!In)
    return 0;
  FrozenObject *Slot = slotAt(*In, Address);
  return (Slot ? Slot->Serial : In->Serial).load(std::memory_order_relaxed);
}

} // namespace calltailor::jit
