// Instantiate.h: makes the copy of a function for a set of bindings.
// Invariant: called with arguments for which the bindings hold, the copy acts
// as its original does.
#pragma once

#include "llvm-passes/specialize/Binding.h"
#include "llvm-passes/specialize/KnownValues.h"

#include "llvm/Support/ModRef.h"

namespace calltailor {

/// With \p KeepSignature the replaced arguments are still passed, and ignored.
llvm::Function *instantiate(llvm::Function &Pattern, const Bindings &Bound,
                            bool KeepSignature, const llvm::Twine &Name,
                            const ConstantFolder &Folder);

/// Replaces the loads through \p Arg that \p Contents decides.
void foldLoadsThrough(llvm::Argument &Arg, llvm::Constant &Contents,
                      const ConstantFolder &Folder);

/// Folds what is constant in a function that must not be optimized. Variables
/// keep their stack slots, so that a debugger still shows them.
void foldUnoptimized(llvm::Function &F, const ArgumentContents &Arguments,
                     const ConstantFolder &Folder);

/// Memory behind a pointer argument is a global's once the argument is bound.
llvm::MemoryEffects withBoundPointers(llvm::MemoryEffects Effects);

} // namespace calltailor
