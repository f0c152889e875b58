// CharacterClasses.h: <ctype.h> on constant characters, as calls or as glibc's
// tables. Invariant: only what no locale changes is folded. That is all about
// digits, the letters a to z and the six blanks, and that nothing else is a
// digit.
#pragma once

#include "llvm/IR/Instruction.h"

namespace calltailor {

/// The value of \p I, if it ends such a test or conversion.
llvm::Constant *foldCharacterClass(
    llvm::Instruction &I,
    llvm::function_ref<llvm::Constant *(llvm::Value &)> ConstantOf);

/// Whether \p Pointer is one of glibc's tables.
bool isCharacterTable(llvm::Value &Pointer);

} // namespace calltailor
