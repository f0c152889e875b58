// MadeUpCalls.h: the calls that a link may make up where the compile saw none.
// Invariant: these answers may be too large, and are never too small.
#pragma once

#include "llvm/IR/Function.h"

namespace calltailor {

/// Whether it names a function of the compiler's own run-time library.
bool isHelper(llvm::StringRef Name);
/// Whether it names one that copies or fills memory.
bool isMemory(llvm::StringRef Name);

/// Whether more inlining and optimizing could turn some code of \p F into a
/// call of the function \p Name, as a sin does beside a cos.
bool mayLeadToCallOf(llvm::StringRef Name, llvm::Function &F);

} // namespace calltailor
