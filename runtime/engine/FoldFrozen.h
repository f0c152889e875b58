// FoldFrozen.h: folds the loads from frozen addresses, and all that they
// decide.
#pragma once

#include "runtime/engine/Snapshot.h"

namespace calltailor::jit {

/// It leaves the branches to SimplifyCFG.
void foldFrozenLoads(llvm::Function &F, const FrozenImage &Frozen);

} // namespace calltailor::jit
