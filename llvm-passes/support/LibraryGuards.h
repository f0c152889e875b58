// LibraryGuards.h: keeps a program's own memset from being built on memset.
// LLVM makes up calls of library functions out of loops and other calls, except
// in a function that has the library function's name. A copy has another name.
#pragma once

#include "llvm/IR/Function.h"

#include <string>

namespace calltailor {

/// The "no-builtin" attributes that a copy of \p F needs, because \p F is such
/// a function or would have been inlined into one.
llvm::SmallVector<std::string, 0> libraryGuardsOf(llvm::Function &F);

} // namespace calltailor
