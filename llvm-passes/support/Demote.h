// Demote.h: takes some blocks out of SSA form, so that they can be copied and
// given new edges. mem2reg undoes it.
#pragma once

#include "llvm/IR/Instructions.h"

namespace calltailor {

/// Makes variables of what \p Blocks define for other blocks, of their phis,
/// and of the phis of \p Successors.
llvm::SmallVector<llvm::AllocaInst *>
demoteToStack(llvm::ArrayRef<llvm::BasicBlock *> Blocks,
              llvm::ArrayRef<llvm::BasicBlock *> Successors);

} // namespace calltailor
