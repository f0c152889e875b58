// BackEndCalls.h: serves the calls that the back end makes after all IR passes.
//
//   udiv i64 %a, %b     =>     the same, and static __udivdi3(a, b) { return
//   own(a, b); }
//
// A trial compile shows which calls there will be, and a local function of the
// library's name catches them. That hides the original from the whole object
// file. So where some code needs the original, each instruction that compiles
// to nothing but such a call becomes a call of the implementation instead.
//
// Invariant: an implementation never calls itself by our doing, and a call that
// cannot be served gets a warning.
#pragma once

#include "llvm-passes/implement/Replacement.h"
#include "llvm-passes/support/PassContext.h"

#include "llvm/ADT/StringSet.h"

namespace calltailor {

/// Whether some back end might call a function of this name.
bool mayBeCalledByBackEnd(const Replacement &R);

/// \p Sees says whether a function comes from a file that has the attribute.
/// Returns the names of those whose calls only the link can serve.
llvm::StringSet<> serveBackEndCalls(
    const PassContext &Ctx, llvm::ArrayRef<Replacement> All,
    llvm::function_ref<bool(const llvm::Function &, const Replacement &)> Sees);

} // namespace calltailor
