// HiddenBranches.h: turns a choice of the cursor that has no branch into one.
#pragma once

#include "llvm/IR/Instruction.h"

namespace calltailor {

/// Whether \p I picks one of two values by its first operand: a select, a
/// widened boolean, or a single bit as in "pc += flags & 1".
bool mayHideBranch(const llvm::Instruction &I);

/// Gives each of the two values its own path, and so its own state. \p I is
/// left without uses. If the states then merge, SimplifyCFG makes the select
/// again.
void exposeBranch(llvm::Instruction &I);

} // namespace calltailor
