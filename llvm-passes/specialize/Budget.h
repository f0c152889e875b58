// Budget.h: how many copies may be made, and how large they may grow. There is
// one account for each original, which a link continues, and one for the
// module. Invariant: specializing ends, after work in proportion to max-clones
// and to the calls in the source.
#pragma once

#include "llvm-passes/specialize/CopyTable.h"

namespace calltailor {

enum class Purpose : uint8_t {
  Call,
  /// The others are for the test of value lists. Here all of them have hit.
  Listed,
  /// Some have missed. Such a copy is charged only for its size.
  Mixed,
  /// All have missed. The tester has given up its body, so this one is free.
  Fallback,
};

class Budget {
public:
  explicit Budget(unsigned MaxClones) : MaxClones(MaxClones) {}

  /// Opens the account of a new set, or joins the one that a compile has
  /// stored.
  void open(const CopySet &Set);
  /// Writes the account into \p One, for a link to continue it.
  void store(const Specialization &One) const;

  /// Why \p Requester may not have another copy, if it may not.
  MaybeRefusal admit(const CopySet &Set, const Specialization *Requester,
                     Purpose For);
  /// Counts a new copy, at its size after folding.
  void charge(const Specialization &Copy, Purpose For);
  /// Takes that back, for a copy that is given up.
  void refund(const Specialization &Copy);

  /// The copies that \p Set may still have.
  uint64_t room(const CopySet &Set) const;
  /// The last refusal that \p Set got.
  MaybeRefusal exhausted(const CopySet &Set) const {
    return Accounts.lookup(&Set)->Exhausted;
  }
  /// Whether \p Requester calls \p Copy deep in a recursion that ran out.
  bool isSurplus(const Specialization &Copy,
                 const Specialization *Requester) const;

  const unsigned MaxClones;

private:
  struct Amount {
    uint64_t Copies = 0, Size = 0;
  };
  struct Account {
    /// The same for an original and its copies, in every module.
    uint64_t Origin = 0;
    Amount All, Recursive;
    /// The copies that it had when a recursion was refused, or 0.
    uint64_t RanOutAt = 0;
    MaybeRefusal Exhausted;
  };
  struct Receipt {
    Amount Cost;
    /// How many copies the recursion had before this one.
    uint64_t Depth = 0;
    llvm::SmallVector<Amount *, 3> ChargedTo;
  };

  bool isRecursive(const CopySet &Set, const Specialization *Requester) const;
  bool hasMultiplied(const Account &Spent) const;
  MaybeRefusal whyNot(const Account &Spent, bool IsDerived) const;

  std::map<uint64_t, Account> ByOrigin;
  llvm::DenseMap<const CopySet *, Account *> Accounts;
  llvm::DenseMap<const Specialization *, Receipt> Receipts;
  /// In the module: what calls in the source asked for, what copies did, and
  /// the copies of functions that have no mark.
  Amount Direct, Derived, Followed;
};

} // namespace calltailor
