// Simplify.h: LLVM's function passes as tools.
#pragma once

#include "llvm/IR/PassManager.h"

namespace calltailor {

/// Runs a function pass, and says whether it changed anything.
template <class Pass>
bool runPass(Pass &&P, llvm::Function &F,
             llvm::FunctionAnalysisManager &Analyses) {
  llvm::PreservedAnalyses Kept = P.run(F, Analyses);
  Analyses.invalidate(F, Kept);
  return !Kept.areAllPreserved();
}

enum class Simplification : uint8_t {
  /// Propagates constants and removes what they make dead.
  Propagate,
  /// Also merges blocks and equal values. InstCombine would turn the outcomes
  /// of an evaluated loop into selects, before their jumps are threaded.
  Tidy,
  /// Also runs InstCombine. That turns a test of constant data into arithmetic
  /// on its index, and so hides that a loop reads the data.
  Fold,
};

void simplifyFunction(llvm::Function &F, Simplification How,
                      llvm::FunctionAnalysisManager &Analyses);

} // namespace calltailor
