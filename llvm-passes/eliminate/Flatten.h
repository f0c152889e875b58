// Flatten.h: inlines into one function everything that it calls.
// Invariant: only that function changes, and it grows to the budget at most.
#pragma once

#include "llvm-passes/support/PassContext.h"
#include "llvm-passes/support/Refusal.h"

#include "llvm/IR/InstrTypes.h"

namespace calltailor {

class Flattener {
public:
  Flattener(const PassContext &Ctx, uint64_t Budget)
      : Ctx(Ctx), Budget(Budget) {}

  /// Whether flatten would find anything to do.
  bool hasWork(llvm::Function &F);
  /// Returns how many calls were inlined.
  unsigned flatten(llvm::Function &F);

  /// Why \p Call cannot be inlined, whatever the budget.
  MaybeRefusal whyNotInline(llvm::CallBase &Call);
  bool fits(llvm::CallBase &Call, uint64_t CallerSize);

private:
  /// Possible means through a pointer or another file.
  enum class Recursion : uint8_t { None, Possible, Certain };

  MaybeRefusal whyNotInline(llvm::Function &Callee);
  Recursion recursionOf(llvm::Function &F);
  /// The stack that \p F takes with all calls inlined.
  uint64_t flatFrame(llvm::Function &F);
  /// The size of \p F with all calls inlined, or more than the budget.
  uint64_t flatSize(llvm::Function &F);
  unsigned inlineAll(llvm::Function &F);

  const PassContext &Ctx;
  uint64_t Budget;
  llvm::DenseMap<llvm::Function *, uint64_t> FlatSizes, FlatFrames;
  llvm::DenseMap<llvm::Function *, MaybeRefusal> Refusals;
  llvm::DenseMap<llvm::Function *, Recursion> Recursions;
};

} // namespace calltailor
