// FrozenMemory.h: arenas. What calltailor_freeze gives is one too, with a
// single allocation. The caller holds the library's lock.
#pragma once

#include "runtime/library/AddressSpace.h"

#include <memory>
#include <vector>

namespace calltailor::jit {

class Arena {
public:
  explicit Arena(AddressSpace &Space) : Space(Space) {}
  Arena(const Arena &) = delete;
  /// The pages stay until here, since a compile may still be reading them.
  ~Arena();

  bool IsFrozen = false, IsReleased = false;
  /// By address. Empty unless all of the arena is read-only.
  std::vector<Block> Frozen;

private:
  friend class FrozenMemory;
  struct Chunk {
    char *Begin;
    size_t Used, Reserved;
  };

  AddressSpace &Space;
  std::vector<Chunk> Chunks;
};

class FrozenMemory {
public:
  Arena *createArena();
  /// The arena for which createArena gave \p Handle, or null.
  Arena *arenaAt(const void *Handle) const { return find(Arenas, Handle); }
  void *allocate(Arena &In, size_t Size);
  void freeze(Arena &Whole);

  const void *freezeCopy(const void *Data, size_t Size);
  /// The arena for which freezeCopy gave \p Data, or null.
  Arena *copyAt(const void *Data) const { return find(Copies, Data); }

  void release(Arena &Whole);

  struct Place {
    Block Bytes;
    std::shared_ptr<Arena> Owner;
  };
  /// Empty unless \p Address points into frozen bytes, or to their end.
  Place frozenAt(uint64_t Address) const;

  AddressSpace Space;

private:
  using Registry = std::map<const void *, std::shared_ptr<Arena>>;
  static Arena *find(const Registry &In, const void *Key);

  Registry Arenas, Copies;
  /// The chunks that are read-only, by their start.
  std::map<uint64_t, Place> Frozen;
};

} // namespace calltailor::jit
