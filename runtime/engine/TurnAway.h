// TurnAway.h: lets a copy hand on the calls that it is not made for.
#pragma once

#include "llvm/IR/IRBuilder.h"

namespace calltailor::jit {

/// After \p Copy is optimized. If \p Condition holds at its start, the code at
/// the address \p Other gets the call.
void turnAwayIf(
    llvm::Function &Copy, uint64_t Other,
    llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &)> Condition);

} // namespace calltailor::jit
