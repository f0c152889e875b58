// DeferredCalls.h: keeps a machine's tail calls of other files' functions. They
// may run the machine again, without end, and the marked function keeps its
// frame while its loop runs. So the loop only notes such a call, and returns:
//
//   return next(s);     =>     noted = {1, s}; goto deferred;
//                              deferred: return next(noted.s);
//
// Invariant: the marked function does what it did.
#pragma once

#include "llvm/IR/Instructions.h"

namespace calltailor {

void deferTailCalls(llvm::Function &Marked);
/// For the loop that was outlined after that.
void returnAtDeferredCalls(llvm::Function &Loop);
/// \p Run is a call of the loop, right before a return.
void makeDeferredCallAfter(llvm::CallInst &Run);

} // namespace calltailor
