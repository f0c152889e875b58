// Forms.h: brings the implementations that a user names into the shape that the
// later steps expect: a scalar one with a symbol, and vector ones as LLVM calls
// them.
#pragma once

#include "llvm-passes/implement/Replacement.h"
#include "llvm-passes/support/PassContext.h"

namespace calltailor {

void prepareForms(const PassContext &Ctx, Replacement &R);

} // namespace calltailor
