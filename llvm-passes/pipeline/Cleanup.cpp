#include "llvm-passes/pipeline/Cleanup.h"

#include "llvm-passes/analysis/PointerAccesses.h"

#include "llvm/Transforms/IPO/ElimAvailExtern.h"
#include "llvm/Transforms/IPO/GlobalOpt.h"
#include "llvm/Transforms/IPO/SCCP.h"

using namespace llvm;

namespace calltailor {

/// TailCallElim makes a function write to what it gets by value, but leaves it
/// read-only. IPSCCP would then hand it its caller's object in place of its
/// own.
static void admitWritesToOwnArguments(Module &M) {
  PointerAccessCache Accesses;
  for (Function &F : M)
    if (F.onlyReadsMemory() && any_of(F.args(), [&](Argument &Arg) {
          return Arg.hasByValAttr() && !Accesses.of(Arg).Writes.empty();
        }))
      F.setMemoryEffects(F.getMemoryEffects() | MemoryEffects::argMemOnly());
}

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
    admitWritesToOwnArguments(Ctx.M);
    Ctx.run(IPSCCPPass(IPSCCPOptions(/*AllowFuncSpec=*/false)));
    Ctx.run(GlobalOptPass());
    for (Function &F : make_filter_range(Ctx.M, hasNewlyConstantArray))
      Changed.push_back(&F);
  }
  Ctx.reoptimize(Changed);
  if (Ctx.inlines() && !Ctx.hasSequel())
    Ctx.run(EliminateAvailableExternallyPass());
}

} // namespace calltailor
