// LinkTime.h: prepares a module so that the linker can specialize across files.
// Invariant: a link that does not load the passes still gives a right program.
#pragma once

#include "llvm-passes/support/Stage.h"

namespace calltailor {

/// Keeps the rest of a pre-link pipeline from vectorizing general bodies and
/// from answering their __builtin_constant_p. The linker does both later.
bool freezeGeneralBodies(const Stage &S);
bool thawGeneralBodies(const Stage &S);

/// Makes ThinLTO import marked functions.
bool finishForLink(const Stage &S);

/// Gives \p F the noinline back that finishForLink hid from ThinLTO.
void restoreNoInline(llvm::Function &F);

} // namespace calltailor
