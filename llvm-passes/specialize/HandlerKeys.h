// HandlerKeys.h: chooses the copies of a handler that its calls will share.
// Any part of what a call knows gives a right copy, so the rare calls give up
// facts until they are alike. Nothing here changes a function.
#pragma once

#include "llvm-passes/analysis/Payoff.h"
#include "llvm-passes/specialize/Key.h"

namespace calltailor {

/// All that \p Call knows and its handler could use. Of constant data, that is
/// the bytes which it reads, and not their place.
Key fullKeyOf(llvm::CallBase &Call, KnownMemory &Memory, Payoffs &Gains);

/// Weakens \p Keys, which are those of all calls, until few of them differ.
void coarsen(llvm::ArrayRef<Key *> Keys, llvm::Function &Handler,
             Payoffs &Gains);

} // namespace calltailor
