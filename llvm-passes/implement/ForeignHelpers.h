// ForeignHelpers.h: stops the link of an implementation that would call itself
// through a helper in another file.
//
//   own.c:  ownMalloc calls newBlock        defines "newBlock leads back ..."
//   pool.c: newBlock calls malloc           defines "newBlock leads back ..."
//
// Neither compile can see the cycle. So each defines a symbol for its half, and
// the linker's complaint about the duplicate is the message.
// Invariant: the symbols take no room, and one half alone links.
#pragma once

#include "llvm-passes/implement/Replacement.h"

namespace calltailor {

/// The implementation's half: for each function of another file that it calls.
void noteForeignHelpers(const Replacement &R);

/// The other half: for each function that other files can call, and that leads
/// to one of \p Served, in which calls now go to the implementation.
void noteServedFunctions(const Replacement &R,
                         llvm::ArrayRef<llvm::Function *> Served);

} // namespace calltailor
