// Debuggers.h: tells gdb and perf of a copy. ORC has plugins for both, but the
// first never forgets released code, and the second writes into the home
// folder.
#pragma once

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MemoryBuffer.h"

namespace calltailor::jit {

using SectionAddresses = llvm::StringMap<uint64_t>;

/// While it lives, a debugger sees the object file as loaded at its addresses.
class DebuggerEntry {
public:
  DebuggerEntry(llvm::MemoryBufferRef Object, const SectionAddresses &Loaded);
  DebuggerEntry(const DebuggerEntry &) = delete;
  ~DebuggerEntry();

  /// Appends its functions to /tmp/perf-PID.map.
  void writePerfMap() const;

  /// The layout is that of gdb's interface for JIT compilers.
  struct Link {
    Link *Next, *Previous;
    const char *File;
    uint64_t Size;
  };

private:
  std::unique_ptr<llvm::WritableMemoryBuffer> Image;
  Link Listed{};
};

} // namespace calltailor::jit
