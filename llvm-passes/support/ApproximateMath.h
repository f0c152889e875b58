// ApproximateMath.h: the functions of libm whose last bits differ from one
// library to the next, and from what LLVM folds them to.
#pragma once

#include "llvm/IR/Function.h"

namespace calltailor {

/// The name of the C function that a call of \p Callee runs on x86, such as
/// "sinf" for llvm.sin.f32. Empty unless it is one of those.
std::string approximateFunctionOf(const llvm::Function &Callee);

} // namespace calltailor
