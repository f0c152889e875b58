// PromisedConstants.h: the variables that a marks file calls constant.
// Invariant: a write to one is an error or faults. LLVM would delete it.
#pragma once

#include "llvm/IR/Module.h"

namespace calltailor {

/// Makes them constant. Before inlining, LLVM would delete writes that only
/// inlining shows. Returns the functions that name any of them.
llvm::SmallVector<llvm::Function *> makePromisedConstant(llvm::Module &M);

/// Makes the writes to them in \p F volatile, so that they stay until they have
/// been reported or have turned out to be dead.
void pinForbiddenWrites(llvm::Function &F);

/// Gives each write that is left its error.
void reportForbiddenWrites(llvm::Module &M);

} // namespace calltailor
