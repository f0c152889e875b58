// CodeSpace.h: the pages of the copies. They lie within this library, and their
// frames are added to its own search table for unwinders. So every unwinder
// finds them as it finds any library's code, and no other throw takes a lock.
// The caller holds the library's lock.
// Invariant: no page is writable and executable, and the table is sorted at
// each moment, as seen from any code that may be running.
#pragma once

#include "common/JitChannel.h"
#include "common/Limits.h"

namespace calltailor::jit {

class CodeSpace {
public:
  /// Why no copy could run in this process, or null.
  const char *whyUnusable();

  /// Writable pages for code with so many \p Frames. Empty if there is no room.
  Block reserve(size_t Bytes, size_t Frames);
  /// Makes them executable, and returns whether it could.
  bool publish(Block Pages, const Frame *Frames, size_t Count);
  void release(Block Pages);

private:
  static constexpr size_t PageCount = limits::RunTimeMemory / PageSize;

  bool setFrames(Block Pages, const Frame *Frames, size_t Count);

  /// The search table, and how many of its entries the linker has made.
  char *Header = nullptr;
  uint32_t OwnEntries = 0;
  /// The search goes round, so an address is used again as late as can be.
  size_t Next = 0;
  bool IsTaken[PageCount] = {};
};

} // namespace calltailor::jit
