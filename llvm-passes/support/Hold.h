// Hold.h: keeps the optimizer away from what a later step still needs.
// Invariant: once every owner has let go, nothing of a hold is left in the IR.
#pragma once

#include "llvm/IR/Module.h"

namespace calltailor {

/// Keeps \p Values in the module. A kept function counts as called from unknown
/// places, so its signature, convention and view of its arguments stay.
void keepAlive(llvm::Module &M, llvm::ArrayRef<llvm::Constant *> Values,
               llvm::StringRef Owner);
void stopKeeping(llvm::Module &M, llvm::StringRef Owner);
/// Whether \p U is the use by which keepAlive holds a value.
bool isKeeper(const llvm::User &U);

/// Keeps each call of \p F a call: neither inlined nor merged with another.
void pin(llvm::Function &F, llvm::StringRef Owner);
bool isPinned(const llvm::Function &F, llvm::StringRef Owner);
void unpin(llvm::Function &F, llvm::StringRef Owner);

} // namespace calltailor
