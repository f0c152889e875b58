// Remainder.h: the rest of a run of a function, from any of some places, as a
// function of its own:
//
//   f(x) { A; B; }     =>     f.rest(entrance, the values live at B) { B; }
//
// Invariant: at an entrance, to return what that call gives is the same as to
// go on. The objects that live there stay in the first function's frame.
#pragma once

#include "llvm/IR/Function.h"

namespace calltailor {

struct Remainder {
  struct Entrance {
    /// The place. It now starts a block that has one predecessor.
    llvm::Instruction *At;
    /// For a call of the body. Poison stands for what is not live here.
    llvm::SmallVector<llvm::Value *> Arguments;
  };

  /// Null if no place will do.
  llvm::Function *Body = nullptr;
  llvm::SmallVector<Entrance, 0> Entrances;
};

/// Whether the rest of a run of \p F could be left to another function.
bool mayHaveRemainder(llvm::Function &F);

/// \p F goes on doing what it did. No label may be live at any of \p Places,
/// and none is a lifetime marker.
Remainder outlineRemainder(llvm::Function &F,
                           llvm::ArrayRef<llvm::Instruction *> Places,
                           const llvm::Twine &Name);

} // namespace calltailor
