// Threading.h: gives each handler of a machine a jump of its own to the next,
// which a processor predicts far better than one for all. The back end does
// that only for a dispatch of a few instructions, and a loop with stations has
// more. Invariant: the function does what it did.
#pragma once

#include "llvm/IR/Function.h"

namespace calltailor {

/// Makes a computed goto of each large, dense switch without a default, as one
/// that was a computed goto is.
void restoreComputedGotos(llvm::Function &Loop);

/// Chooses \p F for the next.
void askForThreading(llvm::Function &F);
/// Copies the computed gotos of the chosen functions. Other passes would take
/// long on the result, so this comes last. Returns whether there were any.
bool threadDispatches(llvm::Module &M);

} // namespace calltailor
