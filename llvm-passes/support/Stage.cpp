#include "llvm-passes/support/Stage.h"

#include "llvm-passes/support/StackFrame.h"

#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/IPO/AlwaysInliner.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SCCP.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

using namespace llvm;

namespace calltailor {

FunctionAnalysisManager &Stage::functionAnalyses() const {
  return Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
}

void Stage::invalidate(Function &F) const {
  functionAnalyses().invalidate(F, PreservedAnalyses::none());
}

void Stage::invalidate() const {
  PreservedAnalyses Nothing = PreservedAnalyses::none();
  Nothing.abandon<GlobalsAA>(); // It survives unless it is named.
  Analyses.invalidate(M, Nothing);
}

void Stage::propagate(Function &F) const {
  invalidate(F);
  run(SROAPass(SROAOptions::ModifyCFG), F);
  run(SCCPPass(), F);
  run(SimplifyCFGPass(), F);
}

void Stage::fold(Function &F) const {
  constexpr unsigned MaxTurns = 4;
  invalidate(F);
  for (unsigned Turn = 0; Turn < MaxTurns; ++Turn) {
    bool Promoted = run(SROAPass(SROAOptions::ModifyCFG), F);
    bool Propagated = run(SCCPPass(), F);
    if (Turn > 0 && !Promoted && !Propagated)
      break;
    run(SimplifyCFGPass(), F);
    run(EarlyCSEPass(), F);
    run(InstCombinePass(), F);
  }
  run(SimplifyCFGPass(), F);
  if (revealSmallArrayLengths(F))
    fold(F);
}

void Stage::reoptimize(ArrayRef<WeakVH> Changed) const {
  invalidate();
  if (!Builder)
    return;
  run(AlwaysInlinerPass(/*InsertLifetime=*/optimizes()));
  if (!optimizes())
    return;
  SmallVector<Function *> List = survivors(Changed);
  SmallPtrSet<Function *, 16> Stale(List.begin(), List.end());
  for (Function &F : M)
    if (!F.isDeclaration() && !Stale.contains(&F))
      functionAnalyses().getResult<ShouldNotRunFunctionPassesAnalysis>(F);
  run(Builder->buildInlinerPipeline(Level, ThinOrFullLTOPhase::None));
  run(RecomputeGlobalsAAPass());
}

SmallVector<Function *> survivors(ArrayRef<WeakVH> Handles) {
  SmallVector<Function *> Functions;
  for (Value *Handle : Handles)
    if (Handle)
      Functions.push_back(cast<Function>(Handle));
  return Functions;
}

} // namespace calltailor
