// HandlerCalls.h: makes the calls of a handler's copy cheap, once they all go
// there.
#pragma once

#include "llvm/IR/Function.h"
#include "llvm/IR/PassManager.h"

namespace calltailor {

/// Most of what a handler could change, a copy returns as it got it. The
/// callers then use their own values.
void skipUnchangedResults(llvm::Function &Copy);

/// Lets LLVM inline the calls of a handler's \p Copy for which sharing is no
/// gain: the only one, and those that a profile shows to be most of its work.
void unshareWhereItPays(llvm::Function &Copy,
                        llvm::FunctionAnalysisManager &Analyses);

} // namespace calltailor
