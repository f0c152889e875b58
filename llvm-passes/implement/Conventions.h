// Conventions.h: whether two functions of one IR type are also called alike.
// Attributes and the instruction set decide which registers hold the values.
#pragma once

#include "llvm/IR/PassManager.h"

#include <optional>

namespace calltailor {

/// Whether \p A and \p B put the vectors of \p Signature in the same registers.
bool passVectorsAlike(llvm::Function &A, llvm::Function &B,
                      llvm::FunctionType &Signature,
                      llvm::FunctionAnalysisManager &Analyses);

/// Why a call that was made for \p F cannot go to \p Other, said of \p Other.
std::optional<llvm::StringRef>
whyNotCalledAlike(llvm::Function &F, llvm::Function &Other,
                  llvm::FunctionAnalysisManager &Analyses);

} // namespace calltailor
