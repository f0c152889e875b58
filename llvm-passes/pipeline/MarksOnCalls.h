// MarksOnCalls.h: carries the marks of a declaration through a link, which
// replaces the declaration by a definition that may lack them.
#pragma once

#include "llvm/IR/Module.h"

namespace calltailor {

/// Before the link: each call of \p Declaration gets its marks.
void putMarksOnCalls(llvm::Function &Declaration);

/// In the link: each definition gets the marks of its calls. must_specialize
/// stays with the calls, since other callers may not have seen it.
void takeMarksFromCalls(llvm::Module &M);

/// Before the link: the calls that it is to follow are not inlined.
void keepCallsForLink(llvm::Module &M);

/// Takes back what has asked the link to follow a call.
void stopFollowing(llvm::Module &M);

} // namespace calltailor
