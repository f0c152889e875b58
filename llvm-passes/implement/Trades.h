// Trades.h: takes back the optimizer's trades of an implemented function for
// one that may be missing, such as pow(2, x) for exp2(x).
// Invariant: an operation that the source itself uses is never rewritten.
#pragma once

#include "llvm-passes/implement/Service.h"
#include "llvm-passes/support/Stage.h"

namespace calltailor {

/// Notes which operations the module uses before the optimizer has run.
void recordSourceOperations(llvm::Module &M);
void dropSourceOperations(llvm::Module &M);

/// Rewrites each other operation in terms of those that \p Services implement.
void undoTrades(const Stage &S, llvm::ArrayRef<Service> Services);

} // namespace calltailor
