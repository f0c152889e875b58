// Replace.h: makes one instruction call an implementation.
#pragma once

#include "llvm-passes/implement/Replacement.h"
#include "llvm-passes/support/PassContext.h"

namespace calltailor {

/// Whether \p I does what \p R implements, in any of its forms.
bool isReplacedBy(llvm::Instruction &I, const Replacement &R);

/// Replaces \p I by calls of \p Scalar, or of the vector variants that fit.
void replaceByCall(llvm::Instruction &I, llvm::Function &Scalar,
                   llvm::ArrayRef<llvm::Function *> Vectors,
                   const PassContext &Ctx);

/// Makes sure that a small copy or fill becomes no call. Returns false if \p I
/// is not one. With \p Rewrite unset, it only asks.
bool keepInPlace(llvm::Instruction &I, const PassContext &Ctx, bool Rewrite);

/// Removes the offer of vector variants from a call, once the vectorizer has
/// run.
void withdrawVectorVariants(llvm::CallBase &Call);

} // namespace calltailor
