// Flatten.h: inlines into one function everything that it calls.
// Invariant: only that function changes, and it grows to the budget at most.
#pragma once

#include "llvm-passes/support/Stage.h"

#include "llvm/IR/InstrTypes.h"

namespace calltailor {

class Flattener {
public:
  Flattener(const Stage &S, uint64_t Budget) : S(S), Budget(Budget) {}

  /// Whether flatten would find anything to do.
  bool hasWork(llvm::Function &F);
  /// Returns how many calls were inlined.
  unsigned flatten(llvm::Function &F);

  /// Why \p Call cannot be inlined, whatever the budget.
  std::optional<std::string> whyNotInline(llvm::CallBase &Call);
  bool fits(llvm::CallBase &Call, uint64_t CallerSize);

private:
  std::optional<std::string> whyNotInline(llvm::Function &Callee);
  bool isRecursive(llvm::Function &F);
  /// The size of \p F with all calls inlined, or more than the budget.
  uint64_t flatSize(llvm::Function &F);
  unsigned inlineAll(llvm::Function &F);

  const Stage &S;
  uint64_t Budget;
  llvm::DenseMap<llvm::Function *, uint64_t> FlatSizes;
  llvm::DenseMap<llvm::Function *, std::optional<std::string>> Refusals;
  std::optional<llvm::DenseSet<llvm::Function *>> Recursive;
};

/// The calls in \p F that are neither intrinsics nor inline assembly.
llvm::SmallVector<llvm::CallBase *> realCallsIn(llvm::Function &F);

} // namespace calltailor
