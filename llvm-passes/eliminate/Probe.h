// Probe.h: asks the AMDGPU back end what kernels would cost.
// Invariant: it works on copies in contexts of their own, so neither the module
// nor the user sees anything of it.
#pragma once

#include "llvm-passes/support/PassContext.h"

#include "llvm/ADT/StringMap.h"

namespace calltailor {

/// A figure is missing where the back end leaves it to the linker.
struct KernelCost {
  std::optional<uint64_t> Occupancy, Registers, Spills, Scratch;
  bool DynamicStack = false;

  bool isWorseThan(const KernelCost &Before) const;
  std::string describe() const;
};

struct Comparison {
  /// By kernel name. Empty if the back end could not compile the module.
  llvm::StringMap<KernelCost> Before, After;
};

/// Compiles \p Kernels as they are, and with \p Flattened flattened.
/// \p StillToOptimize says whether the module has the vectorizer ahead of it.
Comparison compareCosts(const PassContext &Ctx,
                        llvm::ArrayRef<llvm::Function *> Kernels,
                        llvm::ArrayRef<llvm::Function *> Flattened,
                        uint64_t Budget, bool StillToOptimize);

} // namespace calltailor
