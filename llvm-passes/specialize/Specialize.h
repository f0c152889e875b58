#pragma once

#include "llvm-passes/support/Stage.h"

namespace calltailor {

/// calltailor-specialize. Returns whether the module changed.
bool specialize(const Stage &S);

} // namespace calltailor
