// StrayPointers.h: the optimizer may compute a part of an address early, and
// that may lie in another object. As a key, the engine would take it for a
// pointer into that one.
#pragma once

#include "llvm/IR/Dominators.h"

namespace calltailor {

bool mayStray(llvm::Instruction &Pointer,
              const llvm::DominatorTree &Dominators);

} // namespace calltailor
