// Budget.h: how many copies may be made, and how large they may grow.
// Invariant: specializing ends, after work in proportion to max-clones.
#pragma once

#include "llvm-passes/specialize/CopyTable.h"

namespace calltailor {

class Budget {
public:
  explicit Budget(unsigned MaxClones) : MaxClones(MaxClones) {}

  /// Why \p Requester may not have another copy, if it may not.
  MaybeRefusal admit(const CopySet &Set, const Specialization *Requester);
  /// Counts a new copy, at its size after folding.
  void charge(const Specialization &Copy);
  /// The last refusal that \p Set got.
  MaybeRefusal exhausted(const CopySet &Set) const {
    return Accounts.lookup(&Set).Exhausted;
  }

private:
  struct Account {
    /// Instructions in all copies, and in those that a recursion asked for.
    uint64_t Size = 0, RecursiveSize = 0;
    MaybeRefusal Exhausted;
  };

  unsigned MaxClones;
  llvm::DenseMap<const CopySet *, Account> Accounts;
};

} // namespace calltailor
