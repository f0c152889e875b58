// Stations.h: takes the loop of a virtual machine out of its function, with an
// entrance at the dispatch and at each station. See Pins.h.
// Invariant: to call the loop at an entrance, with the values that are live
// there, is the same as to go on. So is a call of `enter`, which only picks a
// function that does that.
#pragma once

#include "llvm-passes/machine/Signature.h"
#include "llvm-passes/support/Refusal.h"

#include "llvm/ADT/SmallSet.h"

namespace calltailor {

struct Stations {
  /// One in the marked function itself, which has no guards.
  struct Own {
    llvm::Instruction *At;
    /// See PinPlace.
    llvm::Value *Cursor, *Looks;
    llvm::SmallVector<llvm::Value *> Arguments;
  };

  /// The marked function with guards, as a prepared body.
  llvm::Function *Prepared;
  /// With guards and pins.
  llvm::Function *Loop;
  /// It has no body yet. Each guard leads to it.
  llvm::Function *Enter;
  llvm::SmallVector<Own, 0> InMarked;
  /// The parameters that may get a pointer into a wrong object.
  llvm::SmallSet<unsigned, 4> Strays;
};

/// Nothing if \p F is no machine, or if \p Why says why its loop must stay. \p
/// F goes on doing what it did.
std::optional<Stations> outlineMachine(llvm::Function &F, MaybeRefusal &Why);

} // namespace calltailor
