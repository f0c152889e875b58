// CountedCallees.h: decides in which callees a marked function's turns are
// counted, where it leaves the work to them. Any choice is right.
#pragma once

#include "llvm-passes/embed/Reach.h"

namespace calltailor {

/// The callees that the key reaches and that have a loop, and those on the way
/// to them. Below an interpreter's loop there are none.
llvm::SetVector<llvm::Function *> calleesToCount(llvm::Function &Marked,
                                                 const Reach &Found);

} // namespace calltailor
