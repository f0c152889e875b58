// Flatten.h: inlines into one function everything that it calls.
// Invariant: only that function changes, and it grows to the budget at most.
#pragma once

#include "llvm-passes/support/PassContext.h"
#include "llvm-passes/support/Refusal.h"

#include "llvm/IR/InstrTypes.h"

namespace calltailor {

class Flattener {
public:
  Flattener(const PassContext &Ctx, uint64_t Budget, bool SparesErrorPaths)
      : Ctx(Ctx), Budget(Budget), SparesErrorPaths(SparesErrorPaths) {}

  /// Whether flatten would find anything to do.
  bool hasWork(llvm::Function &F);
  /// Why \p F is not worth the trial compiles, if it is not.
  MaybeRefusal whyNotTry(llvm::Function &F);
  /// Whether a call that could be inlined is seen to keep something on the
  /// stack.
  bool hasCallWithStack(llvm::Function &F);
  /// The size of \p F with all calls inlined, or more than the budget.
  uint64_t flatSize(llvm::Function &F);
  /// Returns how many calls were inlined.
  unsigned flatten(llvm::Function &F);

  /// Why \p Call cannot be inlined, whatever the budget.
  MaybeRefusal whyNotInline(llvm::CallBase &Call);
  /// Why the budget has no room for it, if it has none.
  MaybeRefusal whyNotFit(llvm::CallBase &Call, uint64_t CallerSize);
  /// From now on, callees that have outgrown the whole module share one budget.
  /// Their size is exponential, and many callers may each stay under their own.
  void limitModule() { ModuleSize = Ctx.M.getInstructionCount(); }

private:
  /// Possible means through a pointer or another file.
  enum class Recursion : uint8_t { None, Possible, Certain };

  MaybeRefusal whyNotInline(llvm::Function &Callee);
  Recursion recursionOf(llvm::Function &F);
  /// The stack that \p F takes with all calls inlined.
  uint64_t flatFrame(llvm::Function &F);

  /// What inlining \p Call takes from the budget of the module.
  uint64_t excess(llvm::CallBase &Call);
  unsigned inlineAll(llvm::Function &F);

  const PassContext &Ctx;
  uint64_t Budget;
  bool SparesErrorPaths;
  uint64_t ModuleSize = UINT64_MAX, ModuleSpent = 0;
  llvm::DenseMap<llvm::Function *, uint64_t> FlatSizes, FlatFrames;
  llvm::DenseMap<llvm::Function *, MaybeRefusal> Refusals;
  llvm::DenseMap<llvm::Function *, Recursion> Recursions;
};

} // namespace calltailor
