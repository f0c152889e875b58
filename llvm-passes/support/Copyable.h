// Copyable.h: whether a function may be copied, and if not, why.
#pragma once

#include "llvm-passes/support/Refusal.h"

#include "llvm/IR/Function.h"

namespace calltailor {

/// Why a second body of \p F would not act like the first, if it would not.
MaybeRefusal whyNotCopy(const llvm::Function &F);
/// Why calls of \p F may not go to a copy, if they may not.
MaybeRefusal whyNotCallCopy(const llvm::Function &F);
/// The same for a copy that takes other arguments, and gets a switch for each
/// computed goto.
MaybeRefusal whyNotSpecialize(const llvm::Function &F);
/// Why the body of \p F cannot be a call that hands its arguments on.
MaybeRefusal whyNotForward(const llvm::Function &F);

/// Whether only the processor can enter \p F, and no call can.
bool hasInterruptConvention(const llvm::Function &F);

} // namespace calltailor
