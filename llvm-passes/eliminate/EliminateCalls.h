// EliminateCalls.h: calltailor-eliminate-calls, at the two points where it can
// run. Each returns whether the module changed.
#pragma once

#include "llvm-passes/support/Stage.h"

namespace calltailor {

bool eliminateCallsBeforeVectorizing(const Stage &S);
bool eliminateCallsAtEnd(const Stage &S);

} // namespace calltailor
