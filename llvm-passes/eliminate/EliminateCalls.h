// EliminateCalls.h: the work of calltailor-eliminate-calls.
#pragma once

#include "llvm-passes/support/PassContext.h"

namespace calltailor {

/// Returns whether the module changed.
bool eliminateCalls(const PassContext &Ctx);

} // namespace calltailor
