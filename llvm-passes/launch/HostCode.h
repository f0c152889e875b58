// HostCode.h: writes the host code that registers a kernel's variants, and the
// directory by which the wrappers find them.
// Invariant: a variant is picked only once it is registered.
#pragma once

#include "llvm-passes/launch/DeviceImages.h"
#include "llvm-passes/launch/HandleUses.h"
#include "llvm-passes/launch/Variants.h"
#include "llvm-passes/launch/Wrappers.h"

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

Directory addVariantsToHost(llvm::Function &Stub, const HandleUses &Uses,
                            llvm::ArrayRef<NamedVariant> Variants,
                            DeviceImages &Images);
/// For a kernel that has no variants in this file.
Directory foreignDirectoryOf(llvm::GlobalValue &Handle);

/// Makes every file of the program launch the general kernel of \p Handle.
void disableVariants(llvm::GlobalValue &Handle);

} // namespace calltailor
