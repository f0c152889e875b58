// ValueLists.h: replaces a body by the run-time test of a value list.
// Invariant: the test runs once, on entry, and every way out of it calls a copy
// for which the outcome of the test holds.
#pragma once

#include "llvm-passes/specialize/CopyTable.h"

namespace calltailor {

MaybeRefusal whyNotTestLists(const llvm::Function &F);

/// Whether \p Caller has already found \p Actual to be none of the values that
/// \p Formal lists.
bool hasFailedTest(llvm::Value &Actual, const llvm::Argument &Formal,
                   const Specialization &Caller);

/// Makes the body of \p Arg's function a test for \p Values. Returns one call
/// for each value and a last one for all others. Each is a call of the function
/// itself, which the caller must redirect.
llvm::SmallVector<llvm::CallInst *>
buildDispatcher(llvm::Argument &Arg, llvm::ArrayRef<llvm::Constant *> Values,
                bool MustTail);

} // namespace calltailor
