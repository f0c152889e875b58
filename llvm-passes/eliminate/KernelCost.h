// KernelCost.h: what the AMDGPU back end says that a kernel costs.
// Invariant: a figure that is not known never counts as good.
#pragma once

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/LLVMContext.h"

#include <optional>
#include <string>

namespace calltailor {

struct KernelCost {
  std::optional<uint64_t> Occupancy, Registers, ScalarRegisters, Spills,
      ScalarSpills, Scratch;
  bool DynamicStack = false;
  /// Whether the occupancy was worked out here, from the vector registers
  /// alone.
  bool IsDerived = false;

  bool mayBeWorseThan(const KernelCost &Before) const;
  /// In occupancy, or in what it keeps in memory.
  bool isBetterThan(const KernelCost &Before) const;
  std::string describe() const;
};

/// By the kernel's name.
using KernelCosts = llvm::StringMap<KernelCost>;

/// Listens while a module of \p Context is compiled, and silences all else.
class CostReader {
public:
  explicit CostReader(llvm::LLVMContext &Context);
  KernelCosts finish(llvm::StringRef Assembly) const;

private:
  /// A number, or an expression if the kernel has a callee that is not known.
  llvm::StringMap<std::string> Occupancies;
};

} // namespace calltailor
