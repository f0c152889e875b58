// Variants.h: the kernels that a marked kernel gets beside its general one.
// Invariant: a variant's name depends only on the kernel's name and on its
// assumptions, so host and device agree on it whenever they agree on those.
#pragma once

#include "common/IRMarks.h"

namespace calltailor {

/// The constants that one variant assumes, and its launch bound.
using Variant = marks::Launch;

inline unsigned mostThreadsOf(const Variant &One) {
  return One.Threads != 0 ? One.Threads : UINT_MAX;
}

struct VariantPlan {
  /// A variant comes before those that assume less.
  llvm::SmallVector<Variant, 0> Variants;
  /// Whether some had to be left out.
  bool IsCut = false;
};

/// One variant for the constants at each launch of \p F, and one for each
/// combination of the listed values, but no more than \p Room. \p F is a kernel
/// or its stub.
VariantPlan planVariants(const llvm::Function &F, size_t Room);

/// The numbers in one of a variant's constants, with their offsets.
llvm::SmallVector<std::pair<int64_t, llvm::Constant *>>
partsOf(llvm::Constant &Value, const llvm::DataLayout &Layout);
/// The bytes that a launch has in memory for \p Value.
llvm::APInt bitsOf(const llvm::Constant &Value, const llvm::DataLayout &Layout);

/// What the name of each variant has, before a number that tells it from all
/// others. PTX allows no dot in a name.
llvm::StringRef variantTag(bool IsCUDA);
constexpr size_t VariantDigits = 19;
uint64_t variantNumber(const llvm::Function &F, llvm::StringRef KernelName,
                       const Variant &Known);
std::string variantName(llvm::StringRef KernelName, uint64_t Number,
                        bool IsCUDA);

} // namespace calltailor
