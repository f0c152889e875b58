// OwnCode.h: the code that runs on behalf of an implementation.
// Invariant: a call of the implemented function there keeps reaching the
// original, so an implementation never calls itself by our doing.
#pragma once

#include "llvm-passes/implement/Replacement.h"

#include "llvm/ADT/SetVector.h"

namespace calltailor {

/// The functions and variables that the implementations can reach.
llvm::SetVector<llvm::GlobalObject *> reachedBy(const Replacement &R);

/// Gives the exemption to each reached function that leads to an instruction
/// for which \p IsUse holds. A helper that other code calls too is copied
/// first, so that those callers are still replaced. Returns whether there was
/// any.
bool exemptOwnCode(const Replacement &R,
                   llvm::function_ref<bool(llvm::Instruction &)> IsUse);

/// Makes \p F mean \p Original in that code and in its private data. An address
/// that other code can see stays as it is, and a call through it tests for \p
/// F.
void keepOriginalForOwnCode(const Replacement &R, llvm::Function &F,
                            llvm::Function &Original);

} // namespace calltailor
