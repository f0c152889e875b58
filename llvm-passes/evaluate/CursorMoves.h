// CursorMoves.h: the instructions of an interpreter that each copy must run for
// itself, because they move a cursor from one turn to the next. To read near
// the cursor does not count. These are guesses: one that is missed costs the
// gain.
#pragma once

#include "llvm-passes/evaluate/CursorAnalysis.h"

#include "llvm/Transforms/Utils/ValueMapper.h"

namespace calltailor {

struct CursorMoves {
  CursorMoves() = default;
  CursorMoves(llvm::Function &F, const CursorAnalysis &Cursors);
  /// The same places in a clone of the function.
  CursorMoves mappedBy(llvm::ValueToValueMapTy &Map) const;

  llvm::SmallPtrSet<llvm::Instruction *, 32> Moves, Dispatches;
};

} // namespace calltailor
