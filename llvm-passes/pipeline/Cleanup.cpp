#include "llvm-passes/pipeline/Cleanup.h"

#include "llvm-passes/evaluate/OutlineHandlers.h"
#include "llvm-passes/support/Inlining.h"

#include "llvm/Transforms/IPO/DeadArgumentElimination.h"
#include "llvm/Transforms/IPO/ElimAvailExtern.h"
#include "llvm/Transforms/IPO/GlobalOpt.h"
#include "llvm/Transforms/IPO/SCCP.h"

using namespace llvm;

namespace calltailor {

/// The inliner misjudges the size of such an array, until InstCombine has seen
/// it.
static bool hasNewlyConstantArray(Function &F) {
  return !F.isDeclaration() && any_of(F.getEntryBlock(), [](Instruction &I) {
    auto *Slot = dyn_cast<AllocaInst>(&I);
    return Slot && Slot->isStaticAlloca() && Slot->isArrayAllocation();
  });
}

void catchUpOnOptimization(const PassContext &Ctx,
                           SmallVector<WeakVH> Changed) {
  if (Ctx.inlines()) {
    Ctx.invalidate();
    for_each(Ctx.M, admitWritesToOwnArguments);
    Ctx.run(IPSCCPPass(IPSCCPOptions(/*AllowFuncSpec=*/false)));
    Ctx.run(GlobalOptPass());
    // A result of many fields would go through memory.
    if (!Ctx.hasSequel() && any_of(Ctx.M, isHandler))
      Ctx.run(DeadArgumentEliminationPass());
    for (Function &F : make_filter_range(Ctx.M, hasNewlyConstantArray))
      Changed.push_back(&F);
  }
  Ctx.reoptimize(Changed);
  if (Ctx.inlines() && !Ctx.hasSequel())
    Ctx.run(EliminateAvailableExternallyPass());
}

} // namespace calltailor
