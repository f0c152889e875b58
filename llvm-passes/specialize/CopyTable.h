// CopyTable.h: the copies of each function that has a demand.
// Invariant: one key has one copy, by whatever steps it is reached.
#pragma once

#include "llvm-passes/analysis/KnownMemory.h"
#include "llvm-passes/evaluate/Verdict.h"
#include "llvm-passes/specialize/Key.h"
#include "llvm-passes/support/Refusal.h"

#include "llvm/IR/ValueHandle.h"

#include <deque>
#include <map>

namespace calltailor {

struct Specialization;

/// An original and all of its copies.
struct CopySet {
  /// The copies outlive these two if nothing needs them in the end.
  llvm::Function *Original;
  /// The body to copy: the original's, or its spare once that tests a list.
  llvm::Function *Source;
  size_t ParameterCount;
  bool HasMustTail;
  /// Why there can be no copy.
  MaybeRefusal Refused;
  std::map<Key, Specialization *> Copies{};
};

/// The original, with an empty key, or one of its copies.
struct Specialization {
  CopySet *Set;
  /// Null once the function has been inlined everywhere and erased.
  llvm::WeakVH Body;
  Key Known;
  /// The specialization whose body first called this one.
  const Specialization *Requester = nullptr;
  /// The positions whose value lists its body tests.
  llvm::SmallVector<unsigned, 0> Tested{};
  /// The constant data that the key has brought into the body.
  llvm::SmallVector<llvm::WeakVH, 0> Data{};
  Verdict Outcome{};
  /// The copies that its calls have gone to.
  llvm::SmallVector<const Specialization *, 0> Callees{};

  llvm::Function &function() const { return *llvm::cast<llvm::Function>(Body); }
  bool isCopy() const { return !Known.facts().empty(); }
  /// For each parameter, its position in the original.
  llvm::SmallVector<unsigned> originalPositions() const;
  ArgumentContents argumentContents() const;
};

class CopyTable {
public:
  /// What \p F is, if it is a copy or has been met as an original.
  Specialization *lookUp(llvm::Function &F) const;
  Specialization &addOriginal(llvm::Function &F, MaybeRefusal Refused);
  Specialization &addCopy(CopySet &Set, const Key &Known, llvm::Function &Body,
                          const Specialization *Requester);

  /// In the order in which they were added.
  std::deque<Specialization> &all() { return All; }

private:
  std::deque<CopySet> Sets;
  std::deque<Specialization> All;
  llvm::DenseMap<llvm::Function *, Specialization *> ByFunction;
};

} // namespace calltailor
