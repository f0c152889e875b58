// Site.h: writes the data of common/JitSite.h into a module.
#pragma once

#include "llvm-passes/embed/Extract.h"

namespace calltailor {

/// The 64-bit words that the key has for \p Arg. 0 if it cannot be part of one.
unsigned wordsFor(const llvm::Argument &Arg);

/// All of it joins the comdat of \p Test. If there is a refusal, \p Carried is
/// empty, and the site only serves the log.
llvm::GlobalVariable &createSite(llvm::Function &Test, llvm::Function &General,
                                 llvm::Function &Miss, const Extract &Carried,
                                 const MaybeRefusal &Why);

/// Code that the optimizer removes may name a symbol that nothing defines. This
/// makes the reference weak where only sites still have it.
bool weakenUnneededSymbols(llvm::Module &M);

} // namespace calltailor
