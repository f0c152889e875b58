#include "llvm-passes/support/PassContext.h"

#include "llvm-passes/support/Inlining.h"

#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/IPO/AlwaysInliner.h"

using namespace llvm;

namespace calltailor {

FunctionAnalysisManager &PassContext::functionAnalyses() const {
  return Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
}

void PassContext::invalidate(Function &F) const {
  functionAnalyses().invalidate(F, PreservedAnalyses::none());
}

void PassContext::invalidate() const {
  PreservedAnalyses Nothing = PreservedAnalyses::none();
  Nothing.abandon<GlobalsAA>(); // It survives unless it is named.
  Analyses.invalidate(M, Nothing);
}

void PassContext::reoptimize(ArrayRef<WeakVH> Changed) const {
  TimeTraceScope Time("calltailor: reoptimize");
  invalidate();
  if (isAlone())
    return;
  for_each(M, admitWritesToOwnArguments);
  run(AlwaysInlinerPass(/*InsertLifetime=*/optimizes()));
  if (!optimizes())
    return;
  SmallVector<Function *> List = survivors(Changed);
  SmallPtrSet<Function *, 16> Stale(List.begin(), List.end());
  for (Function &F : M)
    if (!F.isDeclaration() && !Stale.contains(&F))
      functionAnalyses().getResult<ShouldNotRunFunctionPassesAnalysis>(F);
  run(Builder.buildInlinerPipeline(Level, ThinOrFullLTOPhase::None));
  run(RecomputeGlobalsAAPass());
}

void withOwnAnalyses(Module &M, PassBuilder &Builder,
                     const PipelineContext &Where,
                     function_ref<void(const PassContext &)> Work) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Groups;
  ModuleAnalysisManager Modules;
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(Groups);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, Groups, Modules);
  Work({Where, M, Modules, Builder});
}

SmallVector<Function *> survivors(ArrayRef<WeakVH> Handles) {
  SmallVector<Function *> Functions;
  for (Value *Handle : Handles)
    if (Handle)
      Functions.push_back(cast<Function>(Handle));
  return Functions;
}

} // namespace calltailor
