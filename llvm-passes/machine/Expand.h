// Expand.h: turns the model of a machine into the paths that have run. Each
// context gets its own blocks, in which the cursor is a constant:
//
//   pin(pc); switch (*pc) ...    =>    if (pc == code + 4) { if (is_int) ...
//                                                            else leave; }
//
// Any other path leaves for the general loop: at the last entrance, if running
// from there again does no harm, and otherwise at the next, by way of blocks
// that all contexts share.
// Invariant: each constant stands behind a test, so the result does what the
// model does, whatever was recorded.
#pragma once

#include "llvm-passes/machine/Paths.h"

namespace calltailor {

struct Surroundings {
  /// See jit::Machine.
  llvm::Constant *Slots, *Miss, *IsSampled;
  /// A byte that is cleared before an address that the copy knows is reused.
  llvm::Constant *MayGuess;
  /// The frozen addresses. Others are not guessed.
  llvm::function_ref<bool(uint64_t)> IsFrozen;
};

/// A guess is a bare address, since a pointer that the optimizer has made may
/// lie in the wrong object. It leaves local variables for mem2reg, and folds
/// nothing.
void expandPaths(llvm::Function &Model, const Paths &Seen,
                 const Surroundings &Around);

} // namespace calltailor
