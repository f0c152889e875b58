// StateData.h: whether a marked pointer may be a state, a writable object that
// leads to the data that a run-time copy would be made for.
#pragma once

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Function.h"

namespace calltailor {

/// The pointers that are loaded from \p State before any loop, and then only
/// read by one or passed on.
llvm::SetVector<llvm::Instruction *> dataBehind(llvm::Argument &State);

/// Whether there are any, or a machine may load its cursor from \p Formal.
bool isState(llvm::Argument &Formal);

} // namespace calltailor
