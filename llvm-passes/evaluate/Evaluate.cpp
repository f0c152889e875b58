#include "llvm-passes/evaluate/Evaluate.h"

#include "common/Limits.h"
#include "llvm-passes/evaluate/Emitter.h"
#include "llvm-passes/evaluate/HiddenBranches.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/CheckedAccesses.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/StackFrame.h"
#include "llvm-passes/support/VariableArguments.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace calltailor {
namespace {

class Search {
public:
  Search(Function &F, const Premises &Given, Host &Client, Payoffs &Gains,
         bool Follows, StringSet<> &Reported)
      : F(F), Runner(F, Given, Times, Client), Calls(F),
        With{Runner, Times, Calls, Gains, Client, {}}, Reported(Reported) {
    With.Policy.EntersUnmarked = Follows;
    With.Policy.EntersRecursions = Given.IsFirst;
  }

  bool run();

private:
  bool prepare(const Trace &Found);
  void accept(const Plan::Objection &Against);
  void report(const Plan &Chosen, const Cycle &Loop, bool IsNested);
  void reportLeft(const Instruction &At, const Refusal &Why);

  Function &F;
  BindingTimes Times;
  Machine Runner;
  Frames Calls;
  Evaluation With;
  StringSet<> &Reported;
  /// By header, why a loop over constant data stays.
  DenseMap<const BasicBlock *, MaybeRefusal> Refusals;
  bool Changed = false;
};

} // namespace

/// Gives the function what a trace has missed. Returns whether it missed
/// anything.
bool Search::prepare(const Trace &Found) {
  for (Instruction *Choice : Found.HiddenBranches)
    exposeBranch(*Choice);
  for (auto [Call, Callee] : Found.MissingFrames)
    Calls.add(*Call, *Callee);
  if (!Found.MissingFrames.empty()) {
    lowerVaListOperations(F);
    hideCheckedAddresses(F);
  }
  bool Missed = !Found.HiddenBranches.empty() || !Found.MissingFrames.empty();
  if (Missed)
    Times.update();
  Changed |= Missed;
  return Missed;
}

void Search::accept(const Plan::Objection &Against) {
  bool IsTooLarge = Against.Why && !Against.Banned.empty() &&
                    is_contained({Reason::DoesNotPay, Reason::LoopTooLarge},
                                 Against.Why->Why);
  if (IsTooLarge && Times.banSplits())
    return;
  if (IsTooLarge && !Calls.empty() &&
      With.Policy.LeastNeed != FrameNeed::Steering) {
    With.Policy.LeastNeed = FrameNeed::Steering;
    return;
  }
  for (Variable One : Against.Banned)
    Times.ban(One);
  if (Against.Header)
    With.Policy.Uncounted.insert(Against.Header);
  if (Against.Header && Against.Why)
    Refusals.try_emplace(Against.Header, Against.Why);
}

static const Instruction &startOf(const Cycle &Loop) {
  for (const BasicBlock *Block : Loop.blocks())
    for (const Instruction &I : *Block)
      if (!isa<PHINode>(I) && I.getDebugLoc() && I.getDebugLoc().getLine() > 0)
        return I;
  return *Loop.getHeader()->getTerminator();
}

void Search::reportLeft(const Instruction &At, const Refusal &Why) {
  Place Where(At);
  if (Why.Where && Why.Where.getLine() > 0)
    Where.Location = Why.Where;
  Refusal Plain = Why;
  Plain.Where = {};
  if (Reported
          .insert((F.getName() + ":" + Twine(Where.Location.getLine())).str())
          .second)
    With.Client.reportMissed(Where, F, "keeps a loop over constant data",
                             Plain);
}

void Search::report(const Plan &Chosen, const Cycle &Loop, bool IsNested) {
  const Plan::Totals &Sum = Chosen.totalsOf(Loop);
  if (MaybeRefusal Why = Refusals.lookup(Loop.getHeader());
      Why && !IsNested && Sum.Entries > 0 && (!Sum.isUnrolled() || Sum.LostAt))
    reportLeft(startOf(Loop), *Why);
  else if (!IsNested && Sum.LostAt &&
           (Sum.FallsBack ||
            (!Sum.isUnrolled() && Times.losesCursor(*Sum.LostAt))))
    reportLeft(startOf(Loop), {Reason::CursorLost, *Sum.LostAt});
  else if (Sum.isUnrolled() && !IsNested)
    With.Client.report({startOf(Loop), F, "has a loop evaluated",
                        (Twine(Sum.AllIterations) + " iterations became " +
                         Twine(Sum.Remaining) + " instructions")
                            .str(),
                        /*IsMissed=*/false});
  for (const Cycle *Inner : Loop.children())
    report(Chosen, *Inner, IsNested || Sum.isUnrolled());
}

bool Search::run() {
  for (uint64_t Traces = 0, Steps = 0, Told = 0;; ++Traces) {
    if (!With.Client.allowsTracing(Steps - std::exchange(Told, Steps)) ||
        Traces > limits::Traces || Steps > limits::TracedSteps) {
      With.Policy.IsPlain = true;
      With.Policy.EntersMarked = With.Policy.EntersUnmarked = false;
    }
    if (Steps > limits::TracedSteps / 8)
      With.Policy.LeastNeed = FrameNeed::Steering;
    FlowGraph Graph(F, Times);
    Trace Found = trace(Graph, With, [&](const Trace &SoFar) {
      return !With.Policy.IsPlain &&
             !Plan(Graph, SoFar, With).objections().empty();
    });
    Steps += Found.Steps + F.getInstructionCount();
    if (Found.IsTooLarge) {
      reportLeft(F.getEntryBlock().front(), Reason::TooMuchMemory);
      return Changed; // Without a plan, no frame is entered.
    }
    if (!With.Policy.IsPlain && Times.update())
      continue;
    if (!Found.GivenUp.empty()) {
      Plan Partial(Graph, Found, With);
      for (BasicBlock *Header : Found.GivenUp)
        accept({Header,
                {},
                Partial.totalsOf(*Graph.loopAt(*Header)).Reads > 0
                    ? MaybeRefusal(Reason::DoesNotPay)
                    : std::nullopt});
    }
    if (prepare(Found) || !Found.GivenUp.empty())
      continue;

    Plan Chosen(Graph, Found, With);
    SmallVector<Plan::Objection, 0> Against =
        Found.Runaway ? SmallVector<Plan::Objection, 0>{Chosen.objectionTo(
                            *Found.Runaway, Reason::NeverRepeats)}
                      : Chosen.objections();
    for (const Plan::Objection &One : Against)
      accept(One);
    if (!Against.empty() ||
        Calls.closeLargeFrames([&](const BasicBlock &Block) {
          return Chosen.statesOf(Block) > 0;
        }))
      continue;
    assert(!Found.IsStopped && "a trace stops only for an objection");
    if (With.Client.wantsRemarks(F))
      for (const Cycle *Loop : Graph.Loops.toplevel_cycles())
        report(Chosen, *Loop, /*IsNested=*/false);
    if (With.Policy.IsPlain)
      reportLeft(F.getEntryBlock().front(), Reason::TooMuchWork);
    if (!Changed && !Chosen.changesAnything())
      return false;
    hideArrayLengths(F);
    Runner.relyOnAnswers();
    emit(Chosen);
    return true;
  }
}

/// Without any of these, LLVM's own passes fold all that a trace would.
static bool mayGain(Function &F, const Premises &Given) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  return !BackEdges.empty() || !Given.Arguments.empty() ||
         any_of(instructions(F), isRealCall);
}

bool Evaluator::evaluate(Function &F, const Premises &Given) {
  if (F.hasMinSize() || !mayGain(F, Given))
    return false;
  if (MaybeRefusal Why = whyNot(Transformation::Evaluate, F)) {
    if (!Given.Data.empty() && Reported.insert(F.getName()).second)
      Client.reportMissed(F, F, "is not evaluated", *Why);
    return false;
  }
  TimeTraceScope Time("calltailor: evaluate", F.getName());
  if (!Search(F, Given, Client, Gains, Follows, Reported).run())
    return false;
  Client.simplify(F, Simplification::Fold);
  return true;
}

} // namespace calltailor
