#include "llvm-passes/embed/VectorCalls.h"

#include "llvm-passes/support/Calls.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/VFABIDemangler.h"

using namespace llvm;

namespace calltailor {

static bool hasVectorForm(CallInst &Call, FunctionAnalysisManager &Analyses) {
  Function *Callee = directCallee(Call);
  return Call.hasFnAttr(VFABI::MappingsAttrName) ||
         (Callee && !Call.isNoBuiltin() &&
          Analyses.getResult<TargetLibraryAnalysis>(*Call.getFunction())
              .isFunctionVectorizable(Callee->getName()));
}

static bool isInCountedLoop(Instruction &I, FunctionAnalysisManager &Analyses) {
  Function &F = *I.getFunction();
  Loop *Around = Analyses.getResult<LoopAnalysis>(F).getLoopFor(I.getParent());
  return Around && Around->isInnermost() &&
         Analyses.getResult<ScalarEvolutionAnalysis>(F)
             .hasLoopInvariantBackedgeTakenCount(Around);
}

DenseMap<const Function *, MaybeRefusal>
findVectorCalls(const PassContext &Ctx) {
  DenseMap<const Function *, MaybeRefusal> Found;
  if (Ctx.Level.getSpeedupLevel() < 2)
    return Found;
  Ctx.invalidate();
  FunctionAnalysisManager &Analyses = Ctx.functionAnalyses();
  for (Function &F : Ctx.M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I); Call &&
                                               hasVectorForm(*Call, Analyses) &&
                                               isInCountedLoop(I, Analyses))
        Found.try_emplace(&F, Refusal(Reason::VectorCall, I));
  Ctx.invalidate();
  return Found;
}

} // namespace calltailor
