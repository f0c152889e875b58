// Evaluate.cpp: runs the loops of a copy that constant data steers.
//
//   for (p = "a#"; *p; ++p)                    put('a');
//     put(*p == '#' ? digit : *p);      =>     put(digit);
//
// Invariant: only what is constant folds, so memory that may change is still
// read at run time; and the code grows at most in proportion to the data read.
#include "llvm-passes/evaluate/Evaluate.h"

#include "common/Limits.h"
#include "llvm-passes/evaluate/Emitter.h"
#include "llvm-passes/evaluate/HiddenBranches.h"
#include "llvm-passes/evaluate/Plan.h"
#include "llvm-passes/support/StackFrame.h"

#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/LCSSA.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;

namespace calltailor {

static bool losesCursor(const Loop &L, const Trace &Plan) {
  return any_of(Plan.States, [&](const State &S) {
    return S.Block == L.getHeader() && all_of(S.Inputs, std::logical_not());
  });
}

static Instruction &startOf(const Loop &L) {
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (!isa<PHINode>(I) && I.getDebugLoc() && I.getDebugLoc().getLine() > 0)
        return I;
  return *L.getHeader()->getTerminator();
}

void LoopEvaluator::reportLeft(const Loop &L, const Refusal &Why) {
  Instruction &At = startOf(L);
  Function &F = *At.getFunction();
  unsigned Line = At.getDebugLoc() ? At.getDebugLoc().getLine() : 0;
  if (Reported.insert((F.getName() + ":" + Twine(Line)).str()).second)
    Client.reportMissed(At, F, "keeps a loop over constant data", Why);
}

/// Expands the outermost loops that pay. Their inner loops wait for the next
/// level, when the constants have reached them.
bool LoopEvaluator::evaluateOneLevel(Function &F) {
  FunctionAnalysisManager &Analyses = Client.analyses();
  if (Analyses.getResult<LoopAnalysis>(F).empty())
    return false;
  runPass(LoopSimplifyPass(), F, Client.analyses());
  runPass(LCSSAPass(), F, Client.analyses());
  LoopInfo &Loops = Analyses.getResult<LoopAnalysis>(F);
  ConstantFolder Folder(F, Client);

  SmallVector<std::pair<Loop *, Trace>, 0> Chosen;
  SmallVector<Loop *> Pending(Loops.begin(), Loops.end());
  while (!Pending.empty()) {
    Loop &L = *Pending.pop_back_val();
    Decision Result;
    if (BindingTimes Times(L, Folder); Times.hasCursor()) {
      if (MaybeRefusal Why = whyNotEvaluate(L, Client.level())) {
        Result.Why = Times.readsConstantData() ? Why : std::nullopt;
      } else {
        if (Times.readsConstantData())
          for (Instruction *I : Times.hiddenBranches())
            exposeBranch(*I, Loops);
        Result = planLoop(L, BindingTimes(L, Folder));
      }
    }
    // The plain loop that an earlier expansion fell back to would only be
    // peeled.
    if (Result.Plan && losesCursor(L, *Result.Plan) &&
        Expanded.contains(F.getName()))
      Result = {};
    if (!Result.Plan) {
      if (Result.Why)
        reportLeft(L, *Result.Why);
      append_range(Pending, L.getSubLoops());
      continue;
    }
    Client.report({startOf(L), F, "has a loop evaluated",
                   (Twine(Result.Plan->Iterations) + " iterations became " +
                    Twine(Result.Plan->Remaining) + " instructions")
                       .str(),
                   /*IsMissed=*/false});
    Chosen.emplace_back(&L, std::move(*Result.Plan));
  }
  if (!Chosen.empty()) {
    hideArrayLengths(F);
    Expanded.insert(F.getName());
  }
  // A loop reaches the others only through its exit phis, which stay.
  for (auto &[L, Plan] : Chosen)
    emitLoop(*L, Plan, Folder);
  Client.invalidate(F);
  return !Chosen.empty();
}

bool LoopEvaluator::evaluate(Function &F) {
  if (F.hasOptNone() || F.hasMinSize())
    return false;
  TimeTraceScope Time("calltailor: evaluate loops", F.getName());
  unsigned Level = 0;
  for (; Level < limits::LoopLevels && evaluateOneLevel(F); ++Level)
    Client.simplify(F, Simplification::Fold);
  runPass(SimplifyCFGPass(), F, Client.analyses());
  return Level > 0;
}

} // namespace calltailor
