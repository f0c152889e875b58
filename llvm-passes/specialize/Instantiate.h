// Instantiate.h: copies a function and puts the facts of a key into the copy.
// Invariant: called with arguments for which the key holds, the copy acts as
// its source does.
#pragma once

#include "llvm-passes/analysis/ConstantFolder.h"
#include "llvm-passes/specialize/Key.h"

#include "llvm/Support/ModRef.h"

namespace calltailor {

llvm::Function &instantiate(llvm::Function &Source, const Key &Known,
                            const llvm::Twine &Name,
                            const ConstantFolder &Folder);

/// What stands in a copy for an argument that \p Fact replaces.
llvm::Constant *replacementFor(llvm::Module &M, const ArgumentFact &Fact);

/// Memory behind a pointer argument is a global's once the argument is
/// replaced.
llvm::MemoryEffects withBoundPointers(llvm::MemoryEffects Effects);

} // namespace calltailor
