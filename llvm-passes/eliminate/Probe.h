// Probe.h: asks the AMDGPU back end what kernels would cost.
// Invariant: it works on copies in contexts of their own, so neither the module
// nor the user sees anything of it.
#pragma once

#include "llvm-passes/eliminate/KernelCost.h"
#include "llvm-passes/support/PassContext.h"

namespace calltailor {

struct Comparison {
  /// Empty if the back end could not compile the module.
  KernelCosts Before, After;
};

/// Compiles \p Kernels as they are, and with \p Flattened flattened.
/// \p StillToOptimize says whether the module has the vectorizer ahead of it.
Comparison compareCosts(const PassContext &Ctx,
                        llvm::ArrayRef<llvm::Function *> Kernels,
                        llvm::ArrayRef<llvm::Function *> Flattened,
                        uint64_t Budget, bool StillToOptimize);

} // namespace calltailor
