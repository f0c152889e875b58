// Checks.h: the call that tests some bytes while the program runs.
// Invariant: it reads them from memory whatever the optimizer believes, and our
// own analyses pass over it, so that the same copies are made with and without.
#pragma once

#include "llvm/IR/IRBuilder.h"

namespace calltailor {

/// Prints \p Message and aborts unless the \p Size bytes at the two pointers
/// are equal.
void checkBytes(llvm::IRBuilderBase &Builder, llvm::Value &Actual,
                llvm::Value &Expected, uint64_t Size, llvm::StringRef Message);

/// The same unless \p Pointer is \p Remainder plus a multiple of \p Modulus.
void checkAlignment(llvm::IRBuilderBase &Builder, llvm::Value &Pointer,
                    llvm::Align Modulus, uint64_t Remainder,
                    llvm::StringRef Message);

bool isCheck(const llvm::Instruction &I);

} // namespace calltailor
