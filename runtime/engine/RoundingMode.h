// RoundingMode.h: makes a copy obey fesetround, as its general body does.
// LLVM folds constants, and moves signs into them, as if to nearest. So a copy
// hands each call in another mode to the general body. Where the mode may
// change while it runs, its operands are also hidden from the folder:
//
//   rint(x)   =>   rint(fence(x))
//
// Invariant: an inexact result is folded only where the mode is to nearest.
#pragma once

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"

namespace calltailor::jit {

bool dependsOnMode(llvm::Module &M);

/// A program may flush subnormal numbers to zero for speed, so its copies run
/// in that mode too. This keeps LLVM from folding arithmetic on them.
void keepSubnormals(llvm::Module &M);
/// For the code generator, which would fold what the optimizer has left.
void fenceUnfolded(llvm::Module &M);

/// Before anything is specialized. Does nothing unless the mode may change.
void fenceRounding(llvm::Module &M);

/// For a copy that is entered without a look at the mode.
void fenceRounding(llvm::Function &F);

/// For an entry block: whether the mode is another than to nearest.
llvm::Value *roundsOtherwise(llvm::IRBuilderBase &Builder);

/// Folds the fenced operations that are exact. Returns whether there were any.
bool foldExactOperations(llvm::Function &F);

/// Keeps those of constants that are left from being merged or hoisted, past a
/// change of the mode.
void keepRoundingInPlace(llvm::Function &F);

/// Removes the fences from operations with an operand that only run time knows,
/// so that they can be vectorized. A factor that could take a sign keeps its
/// own.
void removeNeedlessFences(llvm::Function &F,
                          llvm::FunctionAnalysisManager &Analyses);

} // namespace calltailor::jit
