// Imports.h: makes ThinLTO import all that a constant may follow into.
//
// A caller knows only the name of its callee. So the callee's file adds an
// import list for each parameter: an empty function whose summary names the
// functions which that parameter reaches, and the lists of those in other
// files.
//
//   apply.calltailor.imports.0  ->  apply, run, step.calltailor.imports.1
//
// Invariant: a list that no marked call asks for is dead, and changes nothing
// in the link.
#pragma once

#include "llvm/IR/Module.h"

namespace calltailor {

/// For a module that is about to be written for ThinLTO. With \p Follows, that
/// includes the lists.
void prepareImports(llvm::Module &M, bool Follows);

/// For the link. Returns whether there were any.
bool eraseImportLists(llvm::Module &M);

} // namespace calltailor
