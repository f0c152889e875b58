// Handlers.h: finds the parts of an interpreter's loop that copies can share.
//
//   case 'd': ...digits and padding...   =>   case 'd': out = handler(out,
//   width);
//
// A handler is what a dispatch leads to, for as long as the cursor rests. Once
// it is a function, all copies that reach it with the same constants can call
// one copy of it. Nothing here changes the IR.
#pragma once

#include "llvm-passes/evaluate/CursorMoves.h"

#include "llvm/IR/Dominators.h"

namespace calltailor {

struct Handlers {
  /// The blocks that a handler may hold.
  llvm::SmallPtrSet<llvm::BasicBlock *, 32> Movable;
  /// The blocks that stay in each copy, since they decode or move the cursor.
  llvm::SmallPtrSet<llvm::BasicBlock *, 32> Decoder;
  /// Where the decoder enters a handler.
  llvm::SmallVector<llvm::BasicBlock *> Starts;
  /// The phis that a handler must not choose a value for.
  llvm::SmallPtrSet<llvm::Value *, 8> Cursors;

  /// The blocks that can be reached from \p Start, which comes first, if it is
  /// entered from \p Before. Handlers may overlap, as where several conversions
  /// end in the same padding.
  llvm::SmallSetVector<llvm::BasicBlock *, 32>
  blocksFrom(llvm::BasicBlock &Start, const llvm::BasicBlock &Before,
             const llvm::DominatorTree &Dominators) const;
};

/// Only those that do enough to be worth a call, unless a test asks for \p All.
Handlers findHandlers(llvm::Function &F, const CursorMoves &Own, bool All);

} // namespace calltailor
