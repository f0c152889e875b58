// Emitter.h: replaces a loop by one copy of a block for each state of its
// trace. Invariant: the copies run the instructions of the loop in the same
// order, less those whose value the state decides.
#pragma once

#include "llvm-passes/evaluate/Tracer.h"

namespace calltailor {

/// \p L must have a preheader and be in LCSSA form. Its blocks are erased.
void emitLoop(llvm::Loop &L, Trace &Plan, const ConstantFolder &Folder);

} // namespace calltailor
