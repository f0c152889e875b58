// References.h: the constants, variables and functions that others lead to.
#pragma once

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constant.h"

namespace calltailor {

/// Adds what \p Reached refers to, and so on. It looks into the operands, the
/// initializer or the body of each one for which \p Enters holds. Numbers and
/// strings are left out.
void addReferenced(llvm::SetVector<llvm::Constant *> &Reached,
                   llvm::function_ref<bool(llvm::Constant &)> Enters);

/// Whether \p C is an aggregate, an address or a constant variable, so that all
/// it refers to is part of the same data.
bool isPartOfData(llvm::Constant &C);

} // namespace calltailor
