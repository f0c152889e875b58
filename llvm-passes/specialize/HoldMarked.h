// HoldMarked.h: brings marked functions and their calls unharmed through the
// first inliner, so that one late step sees the constants that inlining found.
// Invariant: a held function keeps its body, signature and marks, and every
// call of it stays a call of its own.
#pragma once

#include "llvm-passes/support/Stage.h"

namespace calltailor {

constexpr llvm::StringLiteral SpecializeOwner = "specialize";

/// Returns whether the module has marked functions.
bool holdMarked(const Stage &S);
/// Returns the functions that were held.
llvm::SmallVector<llvm::Function *> releaseMarked(llvm::Module &M);
/// For a copy that has no mark left.
void releaseFunction(llvm::Function &F);

/// Until the release, keeps LLVM from inferring anything from the body of the
/// local function \p F, as if the linker could replace it by a worse one.
void hideBodyFromCallers(llvm::Function &F);

/// LLVM's own specializer would make copies that nothing holds. It spares
/// functions that are optimized for size, so marked ones claim to be while it
/// runs.
bool shieldMarked(const Stage &S);
void unshield(llvm::Function &F);

/// Whether \p F is available_externally, and has another linkage while held.
bool isBorrowed(const llvm::Function &F);

} // namespace calltailor
