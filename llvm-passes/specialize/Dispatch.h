// Dispatch.h: replaces a body by the run-time test of a value list.
// Invariant: the test runs once, on entry, and every way out of it calls a copy
// for which the outcome of the test holds.
#pragma once

#include "llvm/IR/Instructions.h"

#include <optional>

namespace calltailor {

std::optional<llvm::StringRef> whyNotDispatch(const llvm::Function &F);

/// Makes the body of \p Arg's function a test for \p Values. Returns one call
/// for each value and a last one for all others. Each is a call of the function
/// itself, which the caller must redirect.
llvm::SmallVector<llvm::CallInst *>
buildDispatcher(llvm::Argument &Arg, llvm::ArrayRef<llvm::Constant *> Values,
                bool MustTail);

} // namespace calltailor
