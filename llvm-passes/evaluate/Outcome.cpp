#include "llvm-passes/evaluate/Outcome.h"

#include "llvm-passes/evaluate/Fallback.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/FunctionProperties.h"

using namespace llvm;

namespace calltailor {

static bool hasLine(const DebugLoc &Where) {
  return Where && Where.getLine() > 0;
}

static DebugLoc startOf(const FrameLoop &Loop) {
  for (const BasicBlock *Block : Loop.Blocks->blocks())
    for (const Instruction &I : *Block)
      if (!isa<PHINode>(I) && hasLine(I.getDebugLoc()))
        return I.getDebugLoc();
  return {};
}

/// Why the cursor is not known after \p Cause.
static Refusal whyLost(Instruction &Cause, const Solver &States) {
  Refusal Why(Reason::CursorLost);
  Function *Callee =
      isRealCall(Cause) ? directCallee(cast<CallBase>(Cause)) : nullptr;
  if (guardOf(Cause))
    Why = returnsTwice(
              Cause.getParent()->getTerminator()->getSuccessor(1)->front())
              ? Reason::ReturnsTwice
              : Reason::LoopNotCopyable;
  else if (States.Widened.contains(&Cause))
    Why = Reason::NeverRepeats;
  else if (Callee && Callee->isDeclaration())
    Why = {Reason::CursorFromCall, quotedName(*Callee)};
  else if (isa<LoadInst>(Cause))
    Why = Reason::CursorFromMemory;
  Why.Where = Cause.getDebugLoc();
  return Why;
}

static Verdict outcomeOf(const FrameLoop &Loop, const Plan &Chosen,
                         const Solver &States, const SolverPolicy &Allowed) {
  const Plan::Totals &Sum = Chosen.totalsOf(Loop);
  Verdict Result;
  if (Sum.isUnrolled()) {
    Result.Iterations = Sum.AllIterations;
    Result.Size = Sum.Size;
  }
  if (Sum.Resumed && Sum.isUnrolled()) {
    Result.ResumedAt = Sum.Resumed->Ran.Last->getDebugLoc();
    Result.ResumePoints = Sum.Resumed->Ran.Next.size() - 1;
  }
  auto Kept = Allowed.KeptLoops.find(&Loop);
  if (Kept != Allowed.KeptLoops.end() && Kept->second.Why &&
      !Kept->second.ReadsMarked && !Sum.ReadsMarked)
    return Result; // It reads a table that the mark has nothing to do with.
  MaybeRefusal Why = Kept != Allowed.KeptLoops.end() &&
                             Kept->second.ReadsMarked && Sum.Entries > 0
                         ? Kept->second.Why
                         : std::nullopt;
  if (Why && Why->Why == Reason::DoesNotPay &&
      any_of(Loop.Children, [&](const FrameLoop *Inner) {
        return Chosen.totalsOf(*Inner).isUnrolled();
      }))
    Why.reset(); // What it reads, it reads there.
  if (Why && Why->Why != Reason::CursorLost &&
      (!Sum.isUnrolled() || Sum.LostAt))
    Result.Stop = Why;
  else if (Why && Kept->second.LostAt)
    Result.Stop = whyLost(*Kept->second.LostAt, States);
  else if (Sum.LostAt && (Sum.FallsBack || !Sum.isUnrolled()))
    Result.Stop = whyLost(*Sum.LostAt, States);
  else if (States.Exhausted && Sum.Size > 0 && Sum.HasLostStates)
    Result.Stop = States.Exhausted;
  if (Result.Stop && !hasLine(Result.Stop->Where))
    Result.Stop->Where = startOf(Loop);
  return Result;
}

Verdict outcomeOf(const Plan &Chosen, const Solver &States,
                  const SolverPolicy &Allowed, Host &Client) {
  Verdict All;
  SmallVector<const FrameLoop *> Loops(Chosen.Graph.outermostLoops());
  for (size_t Next = 0; Next < Loops.size(); ++Next) {
    const FrameLoop &Loop = *Loops[Next];
    Verdict Own = outcomeOf(Loop, Chosen, States, Allowed);
    All.add(Own);
    if (!Own.isEvaluated())
      append_range(Loops, Loop.Children);
    if (!Client.wantsRemarks(Chosen.F) || !(Own.isEvaluated() || Own.Stop))
      continue;
    Client.report({{Chosen.F, startOf(Loop)},
                   Chosen.F,
                   "has a loop over constant data",
                   Own.isEvaluated()
                       ? (Twine(Own.Iterations) + " iterations became " +
                          Twine(Own.Size) + " instructions")
                             .str()
                       : Own.Stop->text(),
                   Remark::Kind::Analysis});
  }
  return All;
}

} // namespace calltailor
