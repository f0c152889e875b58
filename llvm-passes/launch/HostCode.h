// HostCode.h: writes the host code that registers, sets and picks variants.
//
//   launch(kernel, args)   =>   launch(args.n == 16 ? kernel.16 : kernel, args)
//   set(kernel, limit)     =>   the same, and set(kernel.16, limit)
//
// Invariant: a variant is launched only if it is registered and has had every
// setting that its kernel has had. For that the kernel counts its settings, and
// so does each variant, in the word whose address is its handle. All files
// share these words by name, so one that cannot pass a setting on only has to
// count it. A launch that a variant fails is repeated with the general kernel,
// and one that a graph captures has only that.
#pragma once

#include "llvm-passes/launch/DeviceImages.h"
#include "llvm-passes/launch/HandleUses.h"
#include "llvm-passes/launch/Variants.h"

namespace calltailor {

struct NamedVariant {
  Variant Known;
  uint64_t Number;
  /// The name of its kernel in the device code.
  std::string Name;
};

/// The name of the registered kernel in the device code, or nothing.
llvm::StringRef deviceNameOf(const HandleUses &Uses);
bool isCUDA(const llvm::GlobalValue &Handle);

void addVariantsToHost(llvm::Function &Stub, const HandleUses &Uses,
                       llvm::ArrayRef<NamedVariant> Variants,
                       DeviceImages &Images);

/// Makes every file of the program launch the general kernel of \p Handle.
void disableVariants(llvm::GlobalValue &Handle);

} // namespace calltailor
