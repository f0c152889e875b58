// AddressSwitch.h: a choice among addresses that lie far apart. LLVM would make
// a tree of comparisons, each of which the processor may mispredict.
#pragma once

#include "llvm/IR/IRBuilder.h"

namespace calltailor {

struct AddressCase {
  uint64_t Address;
  llvm::BasicBlock *Target;
  uint32_t Weight;
};

/// Ends the builder's block. No target has a phi.
void switchOverAddresses(llvm::IRBuilderBase &Builder, llvm::Value &Pointer,
                         llvm::ArrayRef<AddressCase> Cases,
                         llvm::BasicBlock &Otherwise);

} // namespace calltailor
