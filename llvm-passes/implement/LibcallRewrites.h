// LibcallRewrites.h: takes back the optimizer's rewriting of an implemented
// function as one that may be missing, such as pow(2, x) for exp2(x).
// Invariant: an operation that the source itself uses is never rewritten.
#pragma once

#include "llvm-passes/implement/Replacement.h"
#include "llvm-passes/support/PassContext.h"

namespace calltailor {

/// Notes which operations the module uses before the optimizer has run.
void recordSourceOperations(llvm::Module &M);
void dropSourceOperations(llvm::Module &M);

/// Rewrites each other operation in terms of those that \p Replacements
/// implement.
void undoLibcallRewrites(const PassContext &Ctx,
                         llvm::ArrayRef<Replacement> Replacements);

} // namespace calltailor
