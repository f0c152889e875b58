// FoldCopy.h: folds in a copy what only its key knows, or what no LLVM pass
// will.
#pragma once

#include "llvm-passes/analysis/KnownMemory.h"

namespace calltailor {

/// Replaces the loads through \p Arg that \p Facts decide.
void foldLoadsThrough(llvm::Argument &Arg, const PointeeFacts &Facts,
                      const ConstantFolder &Folder);

/// Folds what is constant in a function that must not be optimized. Variables
/// keep their stack slots, so that a debugger still shows them.
void foldUnoptimized(llvm::Function &F, const ArgumentContents &Arguments,
                     const ConstantFolder &Folder);

} // namespace calltailor
