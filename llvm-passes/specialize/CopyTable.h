// CopyTable.h: the copies of each marked function, their names and budget.
// Invariant: one set of bindings has one copy, by whatever steps it is reached,
// and a copy that other files share has the same meaning in each of them.
#pragma once

#include "llvm-passes/specialize/Binding.h"
#include "llvm-passes/specialize/BodyHash.h"
#include "llvm-passes/specialize/KnownValues.h"
#include "llvm-passes/support/Stage.h"

#include <deque>
#include <map>

namespace calltailor {

struct Variant;

/// A marked function and all of its copies.
struct Family {
  llvm::Function *Original;
  /// The body to copy: the original's, or its spare once that is a dispatcher.
  llvm::Function *Pattern;
  std::optional<llvm::StringRef> Refusal;
  bool HasMustTail;
  /// The copies may outlive the original.
  size_t ParameterCount;
  std::map<std::pair<Bindings, bool>, Variant *> Copies{};
  /// Instructions in all copies, and in those that other copies asked for.
  uint64_t Size = 0, DerivedSize = 0;
  /// The budget that ran out, if one did.
  std::string Exhausted{};
};

/// The original, with no bindings, or one of its copies.
struct Variant {
  Family *Of;
  llvm::WeakVH Body;
  Bindings Bound;
  bool KeepsSignature;
  /// The variant whose body first called this one.
  const Variant *Requester = nullptr;

  llvm::Function &function() const { return *llvm::cast<llvm::Function>(Body); }
  /// For each parameter, its position in the original.
  llvm::SmallVector<unsigned> originalPositions() const;
  ArgumentContents argumentContents() const;
};

class CopyTable {
public:
  CopyTable(const Stage &S, unsigned MaxClones);

  /// The variant that \p F is. A marked function starts a family of its own.
  Variant *variantOf(llvm::Function &F);

  struct Lookup {
    /// Null when the budget does not allow another copy.
    Variant *Copy;
    bool IsNew;
  };
  Lookup copyFor(Family &Of, const Bindings &Bound, bool KeepSignature,
                 const Variant *Requester);
  /// Counts a new copy against the budget, at its size after folding.
  void charge(const Variant &Copy);

  std::deque<Variant> &variants() { return Variants; }
  /// Call this before other passes may erase functions.
  void endRound() { Hashes.forget(); }

private:
  bool withinBudget(Family &Of, const Variant *Requester) const;
  llvm::Function *create(Family &Of, const Bindings &Bound, bool KeepSignature,
                         bool &IsNew);

  const Stage &S;
  unsigned MaxClones;
  BodyHashes Hashes;
  /// The originals whose copies other files may share, with their hashes from
  /// before any call in them was redirected.
  llvm::DenseMap<llvm::Function *, uint64_t> Shareable;
  std::deque<Family> Families;
  std::deque<Variant> Variants;
  llvm::DenseMap<llvm::Function *, Variant *> ByFunction;
};

} // namespace calltailor
