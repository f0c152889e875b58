// Replace.h: makes one instruction call an implementation.
#pragma once

#include "llvm-passes/implement/Service.h"
#include "llvm-passes/support/Stage.h"

namespace calltailor {

/// Whether \p I does what \p Served implements, in any of its forms.
bool isServedBy(llvm::Instruction &I, const Service &Served);

/// Replaces \p I by calls of \p Scalar, or of the vector forms that fit.
void replaceByCall(llvm::Instruction &I, llvm::Function &Scalar,
                   llvm::ArrayRef<llvm::Function *> Vectors, const Stage &S);

/// Makes sure that a small copy or fill becomes no call. Returns false if \p I
/// is not one. With \p Rewrite unset, it only asks.
bool keepInPlace(llvm::Instruction &I, const Stage &S, bool Rewrite);

/// Removes the offer of vector forms from a call, once the vectorizer has run.
void withdrawVectorForms(llvm::CallBase &Call);

} // namespace calltailor
