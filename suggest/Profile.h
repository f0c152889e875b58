// Profile.h: makes the weights that Clang takes from a profile say how often
// each block ran.
#pragma once

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Module.h"

namespace calltailor {

/// \p M comes straight from Clang. Without a profile it stays as it is.
void makeCountsExact(llvm::Module &M);

/// Those that are reached without an edge whose count is 0.
llvm::SmallSetVector<llvm::BasicBlock *, 16>
blocksThatMayHaveRun(llvm::Function &F);

/// For loops that have no counts. LLVM's guess is so high that a nest of loops
/// would hide all other work.
void guessLoopCounts(llvm::Function &F, const llvm::LoopInfo &Loops);

} // namespace calltailor
