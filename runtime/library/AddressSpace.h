// AddressSpace.h: the pages of frozen memory. Those that are free or frozen are
// all read-only, so they are one mapping however they alternate. The caller
// holds the library's lock, unless a function says otherwise.
#pragma once

#include "common/JitChannel.h"

namespace calltailor::jit {

struct Arena;
struct FrozenObject;

/// Pages whose number is a power of two. It never moves, splits or ends.
struct Span {
  char *Begin;
  uint8_t Class;
  Span *Next;

  /// If it is cut into slots for small objects: their size, and their records.
  uint8_t SlotClass;
  std::atomic<FrozenObject *> Slots;
  /// Otherwise its arena, and that one's serial number once it is frozen.
  Arena *Owner;
  std::atomic<uint32_t> Serial;
  /// In slots, or in bytes.
  size_t Used;

  size_t size() const { return size_t(1) << Class; }
};

class AddressSpace {
public:
  struct Page {
    std::atomic<Span *> Owner;
    /// See Message::FindAllocations.
    uint16_t FirstAllocation;
  };

  /// Zeroed and read-only. Null if there is no room.
  Span *take(size_t Bytes);
  void giveBack(Span &Unused);

  /// Null outside frozen memory. It needs no lock.
  Page *pageAt(uint64_t Address) const;
  /// Where frozen memory starts, and from where it grows upwards.
  uint64_t begin();
  /// Whether an entry test takes \p Address for frozen. It needs no lock.
  bool isNear(uint64_t Address) const;
  void listRegions(Block (&Into)[MaxRegions]) const;

private:
  struct Region {
    Block Bytes;
    Page *Pages = nullptr;
  };

  bool grow(size_t Least);

  Region Regions[MaxRegions] = {};
  std::atomic<size_t> Count = 0;
  /// What no span has of the last region.
  Block Rest;
  Span *Free[64] = {};
};

} // namespace calltailor::jit
