// Prepare.h: gets a function ready for the solver, once for all of its copies.
// A prepared body has a switch for each computed goto, and a guard wherever a
// copy may have to leave for the fallback. With many calls, it also calls its
// handlers. Invariant: it acts as its original does, and nothing calls it.
#pragma once

#include "llvm-passes/evaluate/CursorAnalysis.h"
#include "llvm-passes/evaluate/CursorMoves.h"
#include "llvm-passes/evaluate/Fallback.h"
#include "llvm-passes/evaluate/SpareFrames.h"

#include "llvm/IR/ValueHandle.h"

#include <map>

namespace calltailor {

/// The guards that \p F should have, for the dispatches among \p Cursors.
llvm::SmallVector<GuardPlace, 0> placeGuards(llvm::Function &F,
                                             const CursorAnalysis &Cursors);

class Preparer {
public:
  /// For tests, \p SharesAll outlines every handler that can be.
  explicit Preparer(Host &Client, bool SharesAll = false)
      : Client(Client), SharesAll(SharesAll) {}

  /// Prepares those of \p F and its callees that have a loop over what its
  /// arguments at \p Positions point to. \p Sample is data that they may get.
  /// Returns the alignment that they test such data for.
  llvm::Align prepare(llvm::Function &F, llvm::ArrayRef<unsigned> Positions,
                      llvm::ArrayRef<llvm::Constant *> Sample);
  /// For a function that was prepared by the compile which has embedded it. It
  /// loses its guards, and a clone keeps them.
  void adopt(llvm::Function &F);
  /// \p Body, which has guards already, is to be that of \p F.
  void setBody(llvm::Function &F, llvm::Function &Body) { Bodies[&F] = &Body; }
  /// The prepared body of \p F, or else \p F.
  llvm::Function &bodyOf(llvm::Function &F) const;

  /// Erases the prepared bodies, and the fallbacks and handlers that nothing
  /// needs. Returns those that are called.
  llvm::SmallVector<llvm::Function *>
  finish(llvm::function_ref<bool(llvm::Function &)> HasCopies = nullptr);

  /// They last as long as the prepared bodies.
  SpareFrames Spares;

private:
  void makeBody(llvm::Function &F, llvm::ArrayRef<GuardPlace> Places,
                const CursorMoves &Shared);

  Host &Client;
  const bool SharesAll;
  std::map<std::pair<llvm::Function *, llvm::SmallVector<unsigned>>,
           llvm::Align>
      Seen;
  llvm::MapVector<llvm::Function *, llvm::Function *> Bodies;
  /// The fallbacks and handlers.
  llvm::SmallVector<llvm::WeakVH> Parts;
};

} // namespace calltailor
