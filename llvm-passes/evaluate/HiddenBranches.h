// HiddenBranches.h: turns a choice of the cursor that has no branch into one.
#pragma once

#include "llvm/Analysis/LoopInfo.h"

namespace calltailor {

/// Gives each value of a select its own path, and so its own state. If the loop
/// then stays, SimplifyCFG makes the select again.
void exposeBranch(llvm::Instruction &I, llvm::LoopInfo &Loops);

} // namespace calltailor
