// Implement.h: the steps of calltailor-implement, in the order in which they
// run. Each returns whether the module changed.
#pragma once

#include "llvm-passes/support/Stage.h"

namespace calltailor {

/// Before any optimization: serves the user's own functions and all addresses.
bool prepareImplementations(const Stage &S);
/// Before the specializer: serves calls whose implementation has marks.
bool implementMarked(const Stage &S);
/// After folding and hoisting, and before the vectorizer: serves the math.
bool implementMath(const Stage &S);
/// At the end: serves all that is left, and removes every trace of the pass.
bool finishImplementations(const Stage &S);

} // namespace calltailor
