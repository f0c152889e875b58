// Site.h: writes the data of common/JitSite.h into a module.
#pragma once

#include "llvm-passes/embed/Extract.h"

namespace calltailor {

/// All of it joins the comdat of \p Test. If there is a refusal, \p Carried is
/// empty, and the site only serves the log. \p Marked has the key. The site for
/// the rest of a call has neither \p General nor \p Miss.
llvm::GlobalVariable &createSite(llvm::Function &Test,
                                 const llvm::Function &Marked,
                                 llvm::Function *General, llvm::Function *Miss,
                                 const Extract &Carried,
                                 const MaybeRefusal &Why);

/// Code that the optimizer removes may name a symbol that nothing defines. This
/// makes the reference weak where only sites still have it.
bool weakenUnneededSymbols(llvm::Module &M);

} // namespace calltailor
