// Versions.h: lets constants reach the versions of a multiversioned function.
// Its calls go through an ifunc, which hides the callee. They get a dispatcher
// instead, which has the marks and calls each version directly:
//
//   f(x, 3)   =>   chosen == f.avx2 ? f.avx2(x, 3) : f.default(x, 3)
//
// Invariant: a call runs the version that the function's resolver picks.
#pragma once

#include "llvm/IR/Module.h"

namespace calltailor {

/// Returns whether any call has changed.
bool dispatchMarkedVersions(llvm::Module &M);

} // namespace calltailor
