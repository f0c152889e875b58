// FrozenMemory.h: frozen objects. Small ones share pages. An arena has spans of
// its own, and so has a large object, which is an arena with one allocation.
// The caller holds the library's lock, unless a function says otherwise.
// Invariant: a pointer to the end of one object belongs to no other.
#pragma once

#include "runtime/library/AddressSpace.h"

namespace calltailor::jit {

struct Use;

struct FrozenObject {
  /// It tells this object from those that had its address. 0 in a free slot.
  std::atomic<uint32_t> Serial;
  /// Only in a slot.
  uint32_t Size;
  union {
    /// The copies that were made from it.
    Use *Users;
    char *NextFreeSlot;
  };
};

struct Arena {
  /// The arena itself, until it is released.
  const Arena *Self;
  FrozenObject Whole;
  /// The newest first.
  Span *Chunks;
  bool IsClosed, IsCopy;
};

class FrozenMemory {
public:
  Arena *createArena();
  /// Null once \p Handle, which createArena gave, has been released.
  static Arena *arenaAt(void *Handle);
  void *allocate(Arena &In, size_t Size);
  void freeze(Arena &Whole);
  void release(Arena &Whole);

  const void *freezeCopy(const void *Data, size_t Size);
  /// The object for which freezeCopy gave \p Data, or null.
  FrozenObject *copyAt(const void *Data) const;
  void releaseCopy(const void *Data);

  /// Null unless \p Address points into frozen bytes, or to their end.
  FrozenObject *objectAt(uint64_t Address) const;
  /// Lists the bytes of that object. Returns how many blocks there are, or 0 if
  /// they are more than \p Room.
  size_t blocksAt(uint64_t Address, Block *Into, size_t Room) const;
  /// 0 if \p Address is sure not to be frozen. It needs no lock.
  uint32_t serialAt(uint64_t Address) const;

  uint32_t lastSerial() const { return Serials; }

  AddressSpace Space;

private:
  static constexpr unsigned LargestSlot = 11;

  Span *spanAt(uint64_t Address) const;
  uint32_t newSerial() { return ++Serials == 0 ? ++Serials : Serials; }
  bool addSlab(unsigned Class);
  const void *freezeSmall(const void *Data, size_t Size, unsigned Class);

  struct FreeSlots {
    char *First = nullptr;
    size_t Count = 0;
  };
  FreeSlots Free[LargestSlot + 1] = {};
  uint32_t Serials = 0;
};

} // namespace calltailor::jit
