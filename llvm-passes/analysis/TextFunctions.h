// TextFunctions.h: the C library's scanning functions, run on constant text.
// Invariant: a result holds in every locale, and the call would not have set
// errno.
#pragma once

#include "llvm-passes/analysis/ConstantFolder.h"

#include "llvm/IR/Instructions.h"

namespace calltailor {

struct TextResult {
  llvm::Constant *Value;
  /// What the call stores through its second argument, as strtol does, or null.
  llvm::Constant *End = nullptr;
};

/// \p Operands has null for what is not constant.
std::optional<TextResult>
foldTextFunction(llvm::CallInst &Call,
                 llvm::ArrayRef<llvm::Constant *> Operands,
                 const ConstantFolder &Folder);

/// The low bits of a constant address, for code that reads aligned words.
llvm::Constant *foldAlignmentTest(llvm::Constant *Address, llvm::Constant *Mask,
                                  const llvm::DataLayout &Layout);

} // namespace calltailor
