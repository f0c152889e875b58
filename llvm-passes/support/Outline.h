// Outline.h: moves any set of blocks into one function, which LLVM's
// CodeExtractor does only for a region with a single entry.
// Invariant: the blocks' function does what it did.
#pragma once

#include "llvm/IR/Function.h"

namespace calltailor {

/// Null if they cannot move. Their function has changed even then. The entry
/// block is not among them.
llvm::Function *outlineBlocks(llvm::ArrayRef<llvm::BasicBlock *> Blocks,
                              const llvm::Twine &Name);

} // namespace calltailor
