// Dispatch.h: recognizes an interpreter or a formatter, whatever data it gets.
#pragma once

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/PassManager.h"

namespace calltailor {

/// The arguments that point to data which a loop reads piece by piece, to pick
/// a case or a handler.
llvm::SmallSetVector<llvm::Argument *, 2>
dispatchedArguments(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);

} // namespace calltailor
