// OwnBodies.h: sends the calls of an inexact function to this module's body.
// Invariant: what was learnt from a body is used only of calls that reach it.
#pragma once

#include "llvm/IR/Module.h"

namespace calltailor {

/// Gives each of \p Inexact a local copy, which all direct calls then go to.
/// Returns the copies, in the same order.
llvm::SmallVector<llvm::Function *>
redirectToLocalBodies(llvm::ArrayRef<llvm::Function *> Inexact);

/// Notes that this must happen to \p F, and to later copies of it, unless they
/// are exact by then.
void requireOwnBody(llvm::Function &F);
bool requiresOwnBody(const llvm::Function &F);

/// Does what was so noted. Returns the copies.
llvm::SmallVector<llvm::Function *> giveRequiredBodies(llvm::Module &M);

} // namespace calltailor
