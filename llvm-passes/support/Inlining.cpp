#include "llvm-passes/support/Inlining.h"

#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/Simplify.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Scalar/TailRecursionElimination.h"

using namespace llvm;

namespace calltailor {

static bool mayWriteBeyondSlots(const Instruction &I) {
  const auto *Bulk = dyn_cast<MemIntrinsic>(&I);
  const Value *To = Bulk ? Bulk->getRawDest() : getLoadStorePointerOperand(&I);
  return I.mayWriteToMemory() && !isAssumeLikeIntrinsic(&I) &&
         !(To && isa<AllocaInst>(getUnderlyingObject(To)));
}

void admitWritesToOwnArguments(Function &F) {
  if (F.onlyReadsMemory() &&
      F.getAttributes().hasAttrSomewhere(Attribute::ByVal) &&
      any_of(instructions(F), mayWriteBeyondSlots))
    F.setMemoryEffects(F.getMemoryEffects() | MemoryEffects::argMemOnly());
}

bool inlineCall(CallBase &Call, InlineFunctionInfo &Info) {
  Function &Callee = *directCallee(Call);
  Call.setCalledOperand(&Callee);
  admitWritesToOwnArguments(Callee);
  return InlineFunction(Call, Info, /*MergeAttributes=*/true).isSuccess();
}

bool inlineIfCheap(CallBase &Call, OptimizationLevel Level,
                   FunctionAnalysisManager &Analyses) {
  auto Assumptions = [&](Function &F) -> AssumptionCache & {
    return Analyses.getResult<AssumptionAnalysis>(F);
  };
  auto Library = [&](Function &F) -> const TargetLibraryInfo & {
    return Analyses.getResult<TargetLibraryAnalysis>(F);
  };
  Function &Caller = *Call.getFunction(), &Callee = *directCallee(Call);
  InlineFunctionInfo Info;
  if (&Caller == &Callee || !callMatches(Call, Callee) ||
      !getInlineCost(
          Call, getInlineParams(Level.getSpeedupLevel(), Level.getSizeLevel()),
          Analyses.getResult<TargetIRAnalysis>(Callee), Assumptions, Library) ||
      !inlineCall(Call, Info))
    return false;
  Analyses.invalidate(Caller, PreservedAnalyses::none());
  return true;
}

void markTailCalls(Function &F, FunctionAnalysisManager &Analyses) {
  if (F.hasOptNone() || realCallsIn(F).empty() ||
      whyNot(Transformation::Specialize, F))
    return;
  // A clone does not call itself, so the pass turns nothing into a loop.
  ValueToValueMapTy Map;
  Function *Trial = CloneFunction(&F, Map);
  Trial->removeFnAttr("disable-tail-calls");
  runPass(TailCallElimPass(), *Trial, Analyses);
  for (CallBase *Call : realCallsIn(F))
    if (auto *Twin = dyn_cast_or_null<CallInst>(Map.lookup(Call)))
      cast<CallInst>(Call)->setTailCallKind(Twin->getTailCallKind());
  Analyses.clear(*Trial, "");
  Trial->eraseFromParent();
}

} // namespace calltailor
