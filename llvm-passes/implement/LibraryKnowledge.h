// LibraryKnowledge.h: lets the optimizer use what it knows of an implemented
// library function, beyond libm and the mem functions. Invariant: that never
// turns a call into one of another library function, and never hides what an
// implementation with state does to the program's variables.
#pragma once

#include "llvm-passes/implement/Replacement.h"
#include "llvm-passes/support/PassContext.h"

namespace calltailor {

bool isLibraryFunction(llvm::StringRef Name);

/// Whether the calls of \p F may wait for the optimizer.
bool mayReplaceLate(llvm::Function &F, const Replacement &R,
                    const PassContext &Ctx);

/// Keeps the optimizer from trading the calls that wait, until they are
/// replaced.
void forbidTrades(llvm::Module &M, llvm::ArrayRef<Replacement> All);
void allowTrades(llvm::Module &M);

/// After LLVM has added what it knows: malloc and its kin may write anything.
void allowState(llvm::Module &M);

/// If \p F is abs or one of its kin, makes calls of it out of what Clang has
/// left of std::abs.
void restoreAbsoluteValues(llvm::Function &F);

} // namespace calltailor
