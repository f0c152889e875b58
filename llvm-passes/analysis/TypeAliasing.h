// TypeAliasing.h: the rule that a store of one type does not change a load of
// another. Unlike LLVM's other alias analyses, it holds between any two
// iterations or calls.
#pragma once

#include "llvm-passes/support/Host.h"

namespace calltailor {

/// The tags are those of !tbaa. A null one may alias anything.
bool typesMayAlias(llvm::MDNode *Loaded, llvm::MDNode *Stored,
                   llvm::Function &F, Host &Client);

} // namespace calltailor
