#include "llvm-passes/evaluate/Evaluator.h"

#include "common/Compat.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/evaluate/Emitter.h"
#include "llvm-passes/evaluate/Outcome.h"
#include "llvm-passes/evaluate/Printer.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/StackFrame.h"
#include "llvm-passes/support/TailCalls.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace calltailor {

/// Solves until the plan has no objection. Returns why it is given up, if it
/// is.
static MaybeRefusal solve(Function &F, Solver &States, FlowGraph &Graph,
                          SolverPolicy &Allowed, Host &Client) {
  for (;;) {
    Solver::Progress Now = States.run();
    if (Now == Solver::Progress::Abandoned)
      return States.Exhausted;
    Plan SoFar(F, Graph, States.states(), Client);
    if (MaybeRefusal Why = SoFar.whyNotEmit())
      return Why;
    if (SoFar.restrict(Allowed))
      States.reconsider();
    else if (Now == Solver::Progress::Solved)
      return std::nullopt;
  }
}

static bool hasMarkedData(const Premises &Given) {
  return !Given.Data.empty() || !Given.Arguments.empty();
}

static bool isGivenUp(const Verdict &Found) {
  return Found.Stop && is_contained({Reason::TooMuchWork, Reason::TooMuchMemory,
                                     Reason::DispatchStays},
                                    Found.Stop->Why);
}

bool Evaluator::solveAndEmit(Function &F, const Premises &Given, Reads What,
                             Verdict &Found) {
  auto BodyOf = [&](Function &Callee) -> Function & {
    return Prepared.bodyOf(Callee);
  };
  DataFlow Flows(F, Given, Client, BodyOf,
                 /*AllConstantsAreData=*/What != Reads::NoTables);
  CursorAnalysis Cursors(Flows);
  Frames Calls(F, Cursors, Client, BodyOf, Prepared.Spares);
  FlowGraph Graph(Calls);

  SolverPolicy Allowed;
  Allowed.EntersUnmarked = Follows;
  // A later evaluation would test again what the first has tested.
  Allowed.Guesses =
      Given.IsFirst && !compat::isGPU(*F.getParent()) && !checksAccesses(F);
  bool HasTime = Wasted < limits::WastedSteps && Client.allowsSteps(0);
  uint64_t Length = F.getInstructionCount();
  Allowed.StepBudget =
      !HasTime ? limits::FewSteps + 4 * Length
      : What == Reads::OwnTables
          ? limits::FewSteps + limits::StepsPerInstruction * Length
          : limits::SolvedSteps;
  Allowed.SizeBudget = Emitted < limits::EmittedPerFile ? Client.largestLoop()
                                                        : limits::ModestGrowth;
  Allowed.KeepsPart = HasTime;
  Allowed.Stress = Stress;
  if (Stress % 4 == 1)
    Allowed.StepBudget = Stress * 37 % 2000;
  else if (Stress % 4 == 2)
    Allowed.SizeBudget = 1 + Stress * 37 % 200;

  Solver States(F, Given, Graph, Allowed, Gains, Client);
  Found.Stop = solve(F, States, Graph, Allowed, Client);
  Client.allowsSteps(States.Steps);
  Wasted += States.Steps;
  if (Found.Stop && !Found.Stop->Where && F.getSubprogram())
    Found.Stop->Where = DILocation::get(
        F.getContext(), F.getSubprogram()->getLine(), 0, F.getSubprogram());
  if (Found.Stop)
    return false;
  assert(States.isFixedPoint() && "running a state again must change nothing");
  Plan Chosen(F, Graph, States.states(), Client);
  if (raw_ostream *Out = Client.statePrinter())
    printStates(Chosen, *Out);

  Found = outcomeOf(Chosen, States, Allowed, Client);
  // LLVM joins the paths again, so later rounds would split them without end.
  if (!Chosen.folds() &&
      !(Chosen.splits() && (Given.IsFirst || Found.isEvaluated())))
    return false;
  if (Found.isEvaluated() && !States.Exhausted)
    Wasted -=
        std::min(States.Steps, limits::StepsPerState * Chosen.States.size());
  Emitted += Chosen.Size;
  hideArrayLengths(F);
  States.Values.relyOnAnswers();
  emit(Chosen);
  if (!Chosen.Entered.empty())
    returnAfterTailCalls(F);
  return true;
}

/// Without any of these, LLVM's own passes fold all that the solver would.
static bool mayGain(Function &F, const Premises &Given) {
  return hasCycle(F) || !Given.Arguments.empty() ||
         any_of(instructions(F), isRealCall);
}

static bool callsWithDemand(Function &F) {
  return any_of(realCallsIn(F), [](CallBase *Call) {
    Function *Callee = directCallee(*Call);
    return Callee && hasDemand(*Callee) && !isFallback(*Callee);
  });
}

bool Evaluator::evaluate(Function &F, const Premises &Given, Verdict &Found) {
  if (isGivenUp(Found) || F.hasMinSize() ||
      !(mayGain(F, Given) || Client.readsProgramMemory()))
    return false;
  if (MaybeRefusal Why = whyNot(Transformation::Evaluate, F)) {
    if (!Given.Data.empty() && hasCycle(F))
      Found.Stop = Why;
    return false;
  }
  TimeTraceScope Time("calltailor: evaluate", F.getName());
  Verdict New;
  // A marked number may choose among the source's own tables. More often they
  // have nothing to do with it, and only multiply the states.
  Reads What = hasMarkedData(Given) || Client.readsProgramMemory()
                   ? Reads::MarkedData
                   : Reads::OwnTables;
  bool Changed = solveAndEmit(F, Given, What, New);
  if (!Changed && What == Reads::OwnTables && isGivenUp(New))
    Changed = solveAndEmit(F, Given, Reads::NoTables, New);
  if (New.Stop && New.Stop->Why == Reason::ReturnsTwice && !Changed &&
      (!hasMarkedData(Given) || !hasCycle(F)))
    New.Stop.reset(); // It has stopped no loop over constant data.
  // What an earlier round has left, a later one may evaluate.
  if (New.isEvaluated() && !Found.isEvaluated())
    Found = New;
  else if (New.isEvaluated() || !Found.isEvaluated())
    Found.add(New);
  // A compile has further rounds, which need what InstCombine reveals. At run
  // time LLVM's pipeline comes next, unless a call still waits for constants.
  if (Changed)
    Client.simplify(F, Client.readsProgramMemory() && !callsWithDemand(F)
                           ? Simplification::Tidy
                           : Simplification::Fold);
  return Changed;
}

} // namespace calltailor
