// Evaluate.cpp: decides which loops of a copy are run at compile time.
// Invariant: only what is constant folds, so memory that may change is still
// read at run time; and the code grows at most in proportion to the data read.
#include "llvm-passes/evaluate/Evaluate.h"

#include "llvm-passes/evaluate/Expand.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/StackFrame.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LCSSA.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace calltailor {

/// A loop that only counts is written out up to these sizes. Beyond them the
/// vectorizer and the instruction cache do better with the loop.
constexpr uint64_t MaxCountedTurns = 256, MaxCountedSize = 2000;
/// How many levels of nested loops are evaluated one after the other.
constexpr unsigned MaxLevels = 4;
/// How many counters may be left to run time before a loop is given up.
constexpr unsigned MaxRetries = 3;

namespace {
struct Verdict {
  std::optional<Trace> Plan;
  /// Empty if the loop has nothing to do with constant data.
  StringRef Reason;
};
} // namespace

static bool hasInstruction(const Loop &L,
                           function_ref<bool(const Instruction &)> Test) {
  return any_of(L.blocks(),
                [&](const BasicBlock *Block) { return any_of(*Block, Test); });
}

static std::optional<StringRef> whyNotExpand(const Loop &L, const Stage &S) {
  // Clang puts the same metadata on every loop at -O1.
  if (S.Level != OptimizationLevel::O1 &&
      hasUnrollTransformation(&L) == TM_SuppressedByUser)
    return "unrolling is disabled for it";
  if (!L.getLoopPreheader() || !L.isSafeToClone() ||
      hasInstruction(L, [](const Instruction &I) {
        return I.getType()->isTokenTy() || isa<CallBrInst>(I) ||
               (I.isEHPad() && !isa<LandingPadInst>(I));
      }))
    return "it has control flow that cannot be copied";
  if (L.getHeader()->getParent()->callsFunctionThatReturnsTwice())
    return "its function calls setjmp";
  return std::nullopt;
}

static uint64_t sizeOf(const Loop &L) {
  uint64_t Size = 0;
  for (const BasicBlock *Block : L.blocks())
    Size += Block->size();
  return Size;
}

static bool pays(const Loop &L, const Trace &Plan) {
  bool IsShort =
      Plan.Turns <= MaxCountedTurns && Plan.Remaining <= MaxCountedSize;
  if (Plan.Choices > 0)
    return IsShort || 2 * Plan.Folded >= Plan.Remaining;
  if (any_of(Plan.States, [](const State &S) { return S.Undefined; }))
    return false; // Only the end of the table bounds it.
  if (Plan.Reads > 0)
    return Plan.Remaining <= sizeOf(L) || (IsShort && Plan.Turns <= 128);
  return IsShort && Plan.LocalIndices > 0 && Plan.RunTimeBranches == 0;
}

static Verdict judge(const Loop &L, Trace Plan) {
  if (Plan.Ended == Trace::Ending::TooLarge)
    return {{}, "it would become too large"};
  if (Plan.Ended != Trace::Ending::Complete)
    return {{}, "its constant state does not repeat or end soon enough"};
  if (!pays(L, Plan))
    return {{}, "too little of it would fold"};
  // Threads that part at a branch must meet again at the same barrier.
  if (Plan.RunTimeBranches > 0 && hasInstruction(L, isConvergent))
    return {{}, "it has convergent operations and run-time branches"};
  const Function &F = *L.getHeader()->getParent();
  if ((F.hasFnAttribute(Attribute::SanitizeAddress) ||
       F.hasFnAttribute(Attribute::SanitizeHWAddress)) &&
      any_of(Plan.States, [](const State &S) { return S.Undefined; }))
    return {{}, "it may read past its data, which the sanitizer should see"};
  return {std::move(Plan), {}};
}

static Verdict plan(Loop &L, const Steering &Steer) {
  // Without run-time branches there is one path, so more constants cost
  // nothing.
  Trace Straight = traceLoop(L, Steer, Steer.allPhis(), /*StraightOnly=*/true);
  if (Straight.Ended == Trace::Ending::Complete)
    if (Verdict Whole = judge(L, std::move(Straight)); Whole.Plan)
      return Whole;
  if (!Steer.readsConstantData())
    return {};

  PhiSet Tracked = Steer.cursorPhis();
  Verdict First;
  for (unsigned Retry = 0; Retry <= MaxRetries; ++Retry) {
    Trace Plan = traceLoop(L, Steer, Tracked, /*StraightOnly=*/false);
    PHINode *Busiest = Plan.Busiest;
    bool Complete = Plan.Ended == Trace::Ending::Complete;
    bool ReadAnything = Plan.Reads > 0;
    Verdict Result = judge(L, std::move(Plan));
    if (Result.Plan)
      return Result;
    if (Retry == 0 && ReadAnything)
      First = std::move(Result);
    if (Complete || !Tracked.remove(Busiest) ||
        none_of(Tracked, [&](PHINode *Phi) {
          return Phi->getParent() == L.getHeader();
        }))
      break;
  }
  return First;
}

/// Whether \p Cursor is sure to be read through or branched on next, so that it
/// cannot be undefined. Unlike programUndefinedIfPoison, this follows phis.
static bool mustBeDefined(const Instruction &Cursor) {
  constexpr unsigned MaxBlocks = 8;
  SmallPtrSet<const Value *, 8> Derived{&Cursor};
  const BasicBlock *From = nullptr, *Block = Cursor.getParent();
  SmallPtrSet<const BasicBlock *, MaxBlocks> Seen;
  for (; Block && Seen.size() < MaxBlocks && Seen.insert(Block).second;
       From = std::exchange(Block, Block->getSingleSuccessor()))
    for (const Instruction &I : make_range(
             From ? Block->begin() : Cursor.getIterator(), Block->end())) {
      if (mustTriggerUB(&I, Derived))
        return true;
      if (!isGuaranteedToTransferExecutionToSuccessor(&I))
        return false;
      const auto *Phi = dyn_cast<PHINode>(&I);
      if (Phi ? Derived.contains(Phi->getIncomingValueForBlock(From))
              : any_of(I.operands(), [&](const Use &U) {
                  return Derived.contains(U) && propagatesPoison(U);
                }))
        Derived.insert(&I);
    }
  return false;
}

/// Gives each value of a select its own path, and so its own state. If the loop
/// then stays, SimplifyCFG makes the select again.
static void exposeBranch(Instruction &I, LoopInfo &Loops) {
  IRBuilder<> Builder(&I);
  Value *Condition = I.getOperand(0);
  Value *IfTrue = onlyNonZeroValue(I);
  Value *IfFalse = Constant::getNullValue(I.getType());
  if (IfTrue) {
    Condition = Builder.CreateIsNotNull(Builder.Insert(I.clone()));
  } else if (auto *Select = dyn_cast<SelectInst>(&I)) {
    IfTrue = Select->getTrueValue();
    IfFalse = Select->getFalseValue();
  } else {
    IfTrue =
        Builder.CreateIntCast(Builder.getTrue(), I.getType(), isa<SExtInst>(I));
  }
  // Each freeze makes InstCombine walk up the dominator tree, which in a long
  // program takes quadratic time.
  if (!mustBeDefined(I))
    Condition = Builder.CreateFreeze(Condition);
  BasicBlock *Head = I.getParent();
  Instruction *Then = SplitBlockAndInsertIfThen(Condition, I.getIterator(),
                                                /*Unreachable=*/false, nullptr,
                                                nullptr, &Loops);
  PHINode *Phi = PHINode::Create(I.getType(), 2, "", I.getParent()->begin());
  Phi->addIncoming(IfTrue, Then->getParent());
  Phi->addIncoming(IfFalse, Head);
  I.replaceAllUsesWith(Phi);
  I.eraseFromParent();
}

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

void LoopEvaluator::reportLeft(const Loop &L, StringRef Reason) {
  Instruction &At = startOf(L);
  Function &F = *At.getFunction();
  unsigned Line = At.getDebugLoc() ? At.getDebugLoc().getLine() : 0;
  if (!Reason.empty() &&
      Reported.insert((F.getName() + ":" + Twine(Line)).str()).second)
    Report.missed(At, F, "keeps a loop over constant data", Reason);
}

/// Expands the outermost loops that pay. Their inner loops wait for the next
/// level, when the constants have reached them.
bool LoopEvaluator::evaluateOneLevel(Function &F) {
  FunctionAnalysisManager &Analyses = S.functionAnalyses();
  if (Analyses.getResult<LoopAnalysis>(F).empty())
    return false;
  S.run(LoopSimplifyPass(), F);
  S.run(LCSSAPass(), F);
  LoopInfo &Loops = Analyses.getResult<LoopAnalysis>(F);
  ConstantFolder Folder = S.folderFor(F);

  SmallVector<std::pair<Loop *, Trace>, 0> Chosen;
  SmallVector<Loop *> Pending(Loops.begin(), Loops.end());
  while (!Pending.empty()) {
    Loop &L = *Pending.pop_back_val();
    Verdict Result;
    if (Steering Steer(L, Folder); Steer.hasCursor()) {
      if (std::optional<StringRef> Reason = whyNotExpand(L, S)) {
        Result.Reason = Steer.readsConstantData() ? *Reason : "";
      } else {
        if (Steer.readsConstantData())
          for (Instruction *I : Steer.hiddenBranches())
            exposeBranch(*I, Loops);
        Result = plan(L, Steering(L, Folder));
      }
    }
    // The plain loop that an earlier expansion fell back to would only be
    // peeled.
    if (Result.Plan && losesCursor(L, *Result.Plan) &&
        Expanded.contains(F.getName()))
      Result = {};
    if (!Result.Plan) {
      reportLeft(L, Result.Reason);
      append_range(Pending, L.getSubLoops());
      continue;
    }
    Report.done(startOf(L), F, "has a loop evaluated",
                Twine(Result.Plan->Turns) + " turns became " +
                    Twine(Result.Plan->Remaining) + " instructions");
    Chosen.emplace_back(&L, std::move(*Result.Plan));
  }
  if (!Chosen.empty()) {
    hideArrayLengths(F);
    Expanded.insert(F.getName());
  }
  // A loop reaches the others only through its exit phis, which stay.
  for (auto &[L, Plan] : Chosen)
    expandLoop(*L, Plan, Folder);
  S.invalidate(F);
  return !Chosen.empty();
}

bool LoopEvaluator::evaluate(Function &F) {
  if (F.hasOptNone() || F.hasMinSize())
    return false;
  unsigned Level = 0;
  for (; Level < MaxLevels && evaluateOneLevel(F); ++Level)
    S.fold(F);
  S.run(SimplifyCFGPass(), F);
  return Level > 0;
}

} // namespace calltailor
