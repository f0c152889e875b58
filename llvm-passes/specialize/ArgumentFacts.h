// ArgumentFacts.h: what a copy may assume about an argument of a call.
// Nothing here changes the IR.
#pragma once

#include "llvm-passes/analysis/KnownMemory.h"
#include "llvm-passes/specialize/Key.h"

namespace calltailor {

/// \p Formal is the parameter, in the body to be copied, that receives argument
/// \p ArgNo of \p Call.
std::optional<ArgumentFact> findFact(llvm::CallBase &Call, unsigned ArgNo,
                                     llvm::Argument &Formal,
                                     KnownMemory &Known);

} // namespace calltailor
