// VariableArguments.h: turns the variable arguments of a copy into fixed ones.
// Clang has already lowered va_arg for the target, and LLVM's ExpandVariadics
// knows only GPUs and WebAssembly. So va_start is replaced by what the prologue
// would do. Invariant: the va_list finds each argument where the target's ABI
// would put it.
#pragma once

#include "llvm/IR/InstrTypes.h"

namespace calltailor {

/// A struct of the types of the variable arguments of \p Call, or null if they
/// must stay variable. \p Original has the fixed parameters that Clang has
/// seen.
llvm::StructType *variableTypesOf(const llvm::CallBase &Call,
                                  const llvm::Function &Original);

/// Replaces \p Copy by a function that takes \p Types after its own parameters.
llvm::Function &fixVariableArguments(llvm::Function &Copy,
                                     const llvm::Function &Original,
                                     llvm::StructType &Types);

/// va_copy, va_end and va_arg hide from the optimizer that a va_list is only
/// memory.
void lowerVaListOperations(llvm::Function &F);

} // namespace calltailor
