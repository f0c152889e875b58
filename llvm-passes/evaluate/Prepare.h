// Prepare.h: gets a function ready for the solver, once for all of its copies.
// A prepared body has a switch for each computed goto, and a guard wherever a
// copy may have to leave for the fallback.
// Invariant: it acts as its original does, and nothing calls it.
#pragma once

#include "llvm-passes/evaluate/CursorAnalysis.h"
#include "llvm-passes/evaluate/Fallback.h"

#include "llvm/IR/ValueHandle.h"

#include <set>

namespace calltailor {

/// The guards that \p F should have, for the dispatches among \p Cursors.
llvm::SmallVector<GuardPlace, 0> placeGuards(llvm::Function &F,
                                             const CursorAnalysis &Cursors);

class Preparer {
public:
  explicit Preparer(Host &Client) : Client(Client) {}

  /// Prepares those of \p F and its callees that have a loop over what its
  /// arguments at \p Positions point to. \p Sample is data that they may get.
  void prepare(llvm::Function &F, llvm::ArrayRef<unsigned> Positions,
               llvm::ArrayRef<llvm::Constant *> Sample);
  /// For a function that was prepared by the compile which has embedded it. It
  /// loses its guards, and a clone keeps them.
  void adopt(llvm::Function &F);
  /// The prepared body of \p F, or else \p F.
  llvm::Function &bodyOf(llvm::Function &F) const;

  /// Erases the prepared bodies, and the fallbacks that nothing calls. Returns
  /// the other fallbacks.
  llvm::SmallVector<llvm::Function *> finish();

private:
  Host &Client;
  std::set<std::pair<llvm::Function *, llvm::SmallVector<unsigned>>> Seen;
  llvm::MapVector<llvm::Function *, llvm::Function *> Bodies;
  llvm::SmallVector<llvm::WeakVH> Fallbacks;
};

} // namespace calltailor
