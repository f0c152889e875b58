// Debugger.h: tells gdb of copies, through its interface for JIT compilers.
// The caller holds the library's lock.
#pragma once

#include <cstdint>

namespace calltailor::jit {

/// An object file that has the addresses of its sections. The layout is gdb's.
struct DebugImage {
  DebugImage *Next, *Previous;
  char *Bytes;
  uint64_t Size;
};

void showToDebugger(DebugImage &New);
void hideFromDebugger(DebugImage &Old);

} // namespace calltailor::jit
