// Linker.h: links the object file of a copy for its place in the program, and
// sends it there.
// Invariant: it is one block that nothing writes to, and it reaches the
// program's symbols at any distance.
#pragma once

#include "runtime/engine/Symbols.h"

#include "llvm/Support/MemoryBufferRef.h"

namespace calltailor::jit {

struct LinkedCopy {
  uint64_t EntryOffset;
  llvm::SmallVector<Frame, 0> Frames;
  /// The object file with the addresses of its sections, for debuggers.
  std::string Image;
};

llvm::Expected<LinkedCopy> linkInto(Program &Running,
                                    llvm::MemoryBufferRef Object,
                                    llvm::StringRef Entry,
                                    const Symbols &Known);

} // namespace calltailor::jit
