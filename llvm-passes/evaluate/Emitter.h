// Emitter.h: replaces a function's body by the code of each state.
// Invariant: the copies run the instructions of the function and its frames in
// the same order, less those whose value the plan has recorded.
#pragma once

#include "llvm-passes/evaluate/Plan.h"

namespace calltailor {

/// All the old blocks are erased, so the plan is spent.
void emit(const Plan &Chosen);

} // namespace calltailor
