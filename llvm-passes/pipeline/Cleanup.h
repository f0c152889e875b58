// Cleanup.h: the optimizations that protection has kept from marked functions.
#pragma once

#include "llvm-passes/support/PassContext.h"

namespace calltailor {

/// \p Changed are the functions that were protected, their callers and copies.
void catchUpOnOptimization(const PassContext &Ctx,
                           llvm::SmallVector<llvm::WeakVH> Changed);

} // namespace calltailor
