// DeadFunctions.h: removes functions that a pass has left unused, at any level
// and without touching the rest of the module, as GlobalDCE would.
#pragma once

#include "llvm/IR/Function.h"

namespace calltailor {

/// Whether \p U only keeps its operands from being deleted for the time being.
bool isKeepAliveUse(const llvm::User &U);

/// Erases those of \p Seeds, and of what they refer to, that nothing else uses.
void eraseUnused(llvm::ArrayRef<llvm::Function *> Seeds);

} // namespace calltailor
