// CountCalls.h: lets the program see whether a copy is running, so that it can
// free one that is no longer wanted.
// Invariant: a counter is not 0 while a call runs. One that is left by a throw
// or a jump stays counted, so its copy stays too.
#pragma once

#include "llvm/IR/Function.h"

namespace calltailor::jit {

/// False if a recursion through \p Entry might then need stack.
/// A call that it turns away to \p General may keep its frame.
bool canCountCalls(llvm::Function &Entry, uint64_t General);
/// \p Counters is as in a Request.
void countCalls(llvm::Function &Entry, uint64_t Counters);

} // namespace calltailor::jit
