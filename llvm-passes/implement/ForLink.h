// ForLink.h: serves the calls that the optimizer and the back end of an LTO
// link make up. Invariant: only functions from files that have the attribute
// are served, and a link without the passes still gives a right program.
#pragma once

#include "llvm-passes/implement/Replacement.h"
#include "llvm-passes/support/PassContext.h"

namespace calltailor {

/// Writes \p R into the bitcode.
void leaveForLink(llvm::Module &M, const Replacement &R);

/// At the end of a link. Returns whether the module had anything left for it.
bool serveAtLink(const PassContext &Ctx);

} // namespace calltailor
