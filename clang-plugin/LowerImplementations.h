// LowerImplementations.h: turns the anchor of an implemented_by into its IR
// mark.
#pragma once

#include "clang-plugin/Annotations.h"

#include "llvm/IR/Function.h"

namespace calltailor {

/// Returns the function that has got a mark, or null.
llvm::Function *lowerImplementation(const Annotation &Anchor,
                                    llvm::ArrayRef<llvm::Constant *> Args);

/// A marks file gives no type to a helper, such as __muldc3, that only Clang's
/// code generator declares. This may replace a function, so all anchors must be
/// read.
void completeImplementationType(llvm::Function &Served);

} // namespace calltailor
