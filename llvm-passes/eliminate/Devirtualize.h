// Devirtualize.h: turns an indirect call with few possible targets into tests
// and direct calls.
// Invariant: the targets are proved, so no indirect call remains as a fallback.
#pragma once

#include "llvm/IR/InstrTypes.h"

namespace calltailor {

bool hasFewTargets(llvm::CallBase &Call);
/// Returns whether any call of \p F changed.
bool devirtualize(llvm::Function &F);

} // namespace calltailor
