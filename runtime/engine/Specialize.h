// Specialize.h: the run-time compiler as a client of the engine. It makes the
// copy for one key, and optimizes it.
// Invariant: afterwards the module defines that copy and what is local to it,
// and only declares what the program has.
#pragma once

#include "llvm-passes/support/PassContext.h"
#include "runtime/engine/Snapshot.h"

#include "llvm/Support/Error.h"
#include "llvm/Target/TargetMachine.h"

namespace calltailor::jit {

/// The copy gets the name \p Name. \p Note, if given, gets the first thing that
/// the copy is still left to do at run time.
llvm::Error specializeMarked(Program &Running, const Symbols &Names,
                             const Key &Known, llvm::StringRef Name,
                             llvm::TargetMachine &Target, std::string *Note);

// The steps that every copy needs.

void withOptimizer(llvm::Module &M, llvm::TargetMachine &Target,
                   llvm::function_ref<void(const PassContext &)> Work);
void nameEntry(llvm::Function &Entry, llvm::StringRef Name);
/// Drops the initializers of what the program has.
void leaveOnlyCopies(llvm::Module &M, const Symbols &Names);

} // namespace calltailor::jit
