// Embed.h: the work of calltailor-embed.
#pragma once

#include "llvm-passes/embed/Extract.h"
#include "llvm-passes/support/PassContext.h"

namespace calltailor {

/// Whether \p F has a body and a parameter for run time, but no entry test yet.
bool awaitsEntryTest(const llvm::Function &F);

/// Gives each such function its bitcode and its test, or says why not.
/// \p BindingsOf gives the library functions that stand for others in its
/// copies.
void embedMarked(const PassContext &Ctx, Host &Client, FunctionFilter IsAllowed,
                 llvm::function_ref<Bindings(llvm::Function &)> BindingsOf);

} // namespace calltailor
