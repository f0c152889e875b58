// TriedBodies.h: which bodies a trial may learn from, if code is to go on its
// word. Another file's body of an inline function may answer otherwise than
// this one, and so may the original of an import.
// Invariant: a body that the trial looks into acts as the one that will run.
#pragma once

#include "llvm/IR/PassManager.h"

namespace calltailor {

enum class TriedBody : uint8_t {
  Runs,
  /// Its calls must be sent to a copy of this module's body.
  RunsIfBypassed,
  MayNotRun,
};

TriedBody judgeForTrial(llvm::Function &Definition);

/// The size of such a copy of each of \p Functions. It is prohibitive for one
/// that a program may preempt, and which the optimizer takes for exact.
uint64_t costOfOwnBodies(llvm::ArrayRef<llvm::Function *> Functions,
                         llvm::FunctionAnalysisManager &Analyses);

/// Whether the value of \p I may depend on what the optimizer knows there.
bool dependsOnOptimizer(const llvm::Instruction &I);

/// Before a ThinLTO link: marks those of \p Roots, and of the functions that
/// they name, whose own code acts the same in each file that imports them.
void seal(llvm::ArrayRef<llvm::Function *> Roots);

/// In the link: keeps other code, and what is known of it, out of sealed
/// imports. Their own file may see that code otherwise.
void protectSealedImports(llvm::Module &M);
/// Ends that. Returns the functions whose calls may now be inlined.
llvm::SmallVector<llvm::Function *> restoreSealedImports(llvm::Module &M);

} // namespace calltailor
