// Liveness.h: where a value is still needed, for outlining.
#pragma once

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/BasicBlock.h"

namespace calltailor {

/// \p V is an argument or an instruction.
llvm::SmallPtrSet<llvm::BasicBlock *, 32> blocksLiveInto(llvm::Value &V);

} // namespace calltailor
