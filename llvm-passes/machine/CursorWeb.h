// CursorWeb.h: finds the virtual machine in a marked function. That is a
// dispatch loop whose cursor comes from memory that a marked pointer reaches,
// as it does after a guest call or return. Nothing here changes the function.
// It is only a guess: any choice of values gives right code.
#pragma once

#include "llvm-passes/machine/Pins.h"

#include "llvm/IR/ValueHandle.h"

namespace calltailor {

struct CursorWeb {
  /// Where the cursor gets a value that is not just a constant step on. For a
  /// Step, it is the address of a fetch.
  struct Source {
    llvm::Instruction *Cursor;
    Pin::Kind Is;
    /// Whether it is a jump by a distance.
    bool IsRelative = false;
    /// For a merge that may jump back to a cursor from before the loop.
    llvm::WeakTrackingVH Restart{};
  };

  llvm::SwitchInst *Dispatch;
  llvm::SmallVector<Source, 0> Sources;
  /// All pointers that the address of a fetch comes from.
  llvm::SmallVector<llvm::Value *, 0> Parts;
};

/// The computed gotos of \p F are switches already.
std::optional<CursorWeb> findCursorWeb(llvm::Function &F);

} // namespace calltailor
