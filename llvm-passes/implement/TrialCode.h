// TrialCode.h: asks the back end which library functions it would call.
// Invariant: it compiles copies in a context of their own, so neither the
// module nor the user sees anything of it.
#pragma once

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/OptimizationLevel.h"

namespace calltailor {

/// The object file for \p M, or nothing if it cannot be made.
std::string compileOnTrial(const llvm::Module &M,
                           llvm::OptimizationLevel Level);

/// The undefined symbols in the code of \p Functions, by their names in IR.
llvm::StringSet<> symbolsNeededBy(llvm::ArrayRef<llvm::Function *> Functions,
                                  llvm::OptimizationLevel Level);

} // namespace calltailor
