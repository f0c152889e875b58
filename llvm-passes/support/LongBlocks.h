// LongBlocks.h: cuts long straight runs of code that we have made.
// The SLP vectorizer and instruction selection take quadratic time in the
// length of a block.
#pragma once

#include "llvm/IR/Function.h"

namespace calltailor {

/// The cuts emit no code, and no later pass joins them. Call this last, since
/// LLVM no longer inlines a function that has one.
void cutLongBlocks(llvm::Function &F);

} // namespace calltailor
