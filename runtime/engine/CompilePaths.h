// CompilePaths.h: makes the copy for the paths that a machine has run.
// Invariant: afterwards the module defines that copy, and only declares what
// the program has.
#pragma once

#include "runtime/engine/Symbols.h"

#include "llvm/Support/Error.h"
#include "llvm/Target/TargetMachine.h"

namespace calltailor::jit {

/// The copy gets the name \p Name, and \p Note says what it holds.
llvm::Error compilePaths(Program &Running, Symbols &Names, llvm::StringRef Name,
                         llvm::TargetMachine &Target, std::string &Note);

} // namespace calltailor::jit
