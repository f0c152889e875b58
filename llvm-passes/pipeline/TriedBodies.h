// TriedBodies.h: which bodies a trial may learn from, if code is to go on its
// word. Another file's body of an inline function may answer otherwise than
// this one, and so may the original of an import.
// Invariant: a body that the trial looks into acts as the one that will run.
#pragma once

#include "llvm/IR/Function.h"

namespace calltailor {

enum class TriedBody : uint8_t {
  Runs,
  /// Its calls must be sent to this module's body.
  RunsIfBypassed,
  MayNotRun,
};

TriedBody judgeForTrial(llvm::Function &Definition);

/// Whether the optimizer's knowledge decides what \p F does.
bool asksOptimizer(llvm::Function &F);

/// For ThinLTO: makes \p Roots, and the functions of this file that they name,
/// act the same in each file that imports them.
void sealForImport(llvm::ArrayRef<llvm::Function *> Roots);

} // namespace calltailor
