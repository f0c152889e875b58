#include "llvm-passes/support/Simplify.h"

#include "common/Limits.h"
#include "llvm-passes/support/CheckedAccesses.h"
#include "llvm-passes/support/PromisedConstants.h"
#include "llvm-passes/support/StackFrame.h"

#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SCCP.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

using namespace llvm;

namespace calltailor {

void simplifyFunction(Function &F, Simplification How,
                      FunctionAnalysisManager &Analyses) {
  Analyses.invalidate(F, PreservedAnalyses::none());
  for (unsigned Round = 0; Round < limits::FoldRounds; ++Round) {
    bool Promoted = runPass(SROAPass(SROAOptions::ModifyCFG), F, Analyses);
    bool Propagated = runPass(SCCPPass(), F, Analyses);
    if (How == Simplification::Propagate ||
        (Round > 0 && !Promoted && !Propagated))
      break;
    runPass(SimplifyCFGPass(), F, Analyses);
    runPass(EarlyCSEPass(), F, Analyses);
    pinForbiddenWrites(F);
    if (How == Simplification::Fold)
      runPass(InstCombinePass(), F, Analyses);
  }
  runPass(SimplifyCFGPass(), F, Analyses);
  if (revealValidReads(F) ||
      (How != Simplification::Propagate && revealSmallArrayLengths(F)))
    simplifyFunction(F, How, Analyses);
}

} // namespace calltailor
