// ForLink.h: serves the calls that the optimizer and the back end of an LTO
// link make up. Invariant: only functions from files that have the attribute
// are served, and a link without the passes fails if it could miss a call.
#pragma once

#include "llvm-passes/implement/Replacement.h"
#include "llvm-passes/support/PassContext.h"

namespace calltailor {

/// Writes \p R into the bitcode. \p HasCalls says that the link or its back end
/// may make a call that only the link can serve.
void leaveForLink(llvm::Module &M, const Replacement &R, bool HasCalls);

/// At the start of a link. A function is served as a whole, so this stops the
/// inliner from moving what could become such a call between a file that has
/// the attribute and one that has not. Returns whether there was any.
bool keepFilesApart(llvm::Module &M);

/// At the end of a link. Returns whether the module had anything left for it.
bool serveAtLink(const PassContext &Ctx);

} // namespace calltailor
