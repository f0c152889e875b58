// ForcedInlining.h: keeps a mark on a large always_inline function from
// multiplying its code. While the function is protected its callers look tiny,
// so LLVM would copy them freely, and only then be forced to add the body to
// each. Invariant: a call that is sure to be inlined is not duplicated before
// that, unless must_specialize depends on it.
#pragma once

#include "llvm-passes/specialize/Engine.h"

namespace calltailor {

/// A small function that hands a parameter on to such a call is no longer
/// inlined to reveal its constants, so it gets a demand of its own.
void deriveDemandsOfWrappers(llvm::Module &M);

void protectForcedCalls(llvm::Module &M);

/// Copying a function also copies its forced calls. Where a copy has several
/// that go to one very large copy, and nothing can tell, they stay calls.
void shareForcedCopies(llvm::Module &M, Engine &Copies);

} // namespace calltailor
