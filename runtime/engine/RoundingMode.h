// RoundingMode.h: keeps a copy from rounding while it is compiled.
// The general body obeys fesetround, since it gets its operands at run time. In
// a copy they may be constants, which LLVM folds as if to nearest.
//
//   rint(x)   =>   rint(fence(x))
//
// Invariant: an operation folds only if its result is exact.
#pragma once

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"

namespace calltailor::jit {

/// Before anything is specialized.
void fenceRounding(llvm::Module &M);

/// Folds the fenced operations that are exact. Returns whether there were any.
bool foldExactOperations(llvm::Function &F);

/// Removes the fences from operations with an operand that only run time knows,
/// so that they can be vectorized.
void removeNeedlessFences(llvm::Function &F,
                          llvm::FunctionAnalysisManager &Analyses);

} // namespace calltailor::jit
