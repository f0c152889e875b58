// DeviceImages.h: which variants the device code of a host module has.
// Invariant: a variant counts only if the code for every architecture has it.
#pragma once

#include "llvm-passes/support/Refusal.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/IRBuilder.h"

namespace calltailor {

class DeviceImages {
public:
  explicit DeviceImages(llvm::Module &M);

  /// Why no variant can be launched.
  MaybeRefusal whyNone() const { return Unusable; }
  /// Whether the image is made only by the link, and must be asked at start-up.
  bool comesLater() const { return Later; }
  /// Whether the variant with \p Number is there, or may be there later.
  bool mayHave(uint64_t Number) const {
    return Later || Numbers.contains(Number);
  }
  /// For an image that comes later: code that looks for \p Name in it.
  llvm::Value *createSearch(llvm::IRBuilderBase &Builder, llvm::Constant &Name,
                            size_t Length);

private:
  void read(llvm::StringRef Container);

  MaybeRefusal Unusable = Reason::NoDeviceCode;
  llvm::DenseSet<uint64_t> Numbers;
  llvm::GlobalVariable *Later = nullptr;
  llvm::Function *Search = nullptr;
};

} // namespace calltailor
