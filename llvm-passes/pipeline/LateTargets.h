// LateTargets.h: lets constants follow into the target of an indirect call that
// shows only once the copy has been inlined, such as a callback which the
// copy's caller has stored beside each argument.
#pragma once

#include "llvm-passes/specialize/Engine.h"

namespace calltailor {

/// Before LLVM's inliner runs: holds the indirect calls to which copies pass
/// constants. Returns whether there are any, so that the next two are needed.
bool holdIndirectCalls(Engine &Copies);

/// After it. Returns the callers of those that are now direct.
llvm::SmallVector<llvm::Function *> releaseIndirectCalls(llvm::Module &M);

/// Once the calls have been rewritten.
void forgetIndirectCalls(llvm::Module &M);

} // namespace calltailor
