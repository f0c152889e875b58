#include "llvm-passes/evaluate/Plan.h"

#include "llvm-passes/analysis/CostModel.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/FunctionProperties.h"
#include "llvm-passes/support/StackFrame.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/ProfDataUtils.h"

#include <numeric>

using namespace llvm;

namespace calltailor {

/// How likely each edge is, as far as the IR says.
static SmallVector<double> oddsOf(const State &S) {
  SmallVector<uint32_t> Weights;
  if (S.Ran.How != Exit::Branch ||
      !extractBranchWeights(*S.Ran.Last, Weights) ||
      Weights.size() != S.Ran.Next.size()) {
    Weights.clear();
    for (const Edge &Next : S.Ran.Next) {
      BasicBlock &Block = *Next.To->At->At->getParent();
      Weights.push_back(S.Ran.Next.size() == 1 ||
                        (!Block.isEHPad() && !Next.To->Key->IsLost &&
                         !isa<UnreachableInst>(Block.getTerminator())));
    }
  }
  double Sum =
      std::max(1.0, std::accumulate(Weights.begin(), Weights.end(), 0.0));
  return to_vector_of<double>(
      map_range(Weights, [&](uint32_t One) { return One / Sum; }));
}

Plan::Plan(Function &F, FlowGraph &Graph, ArrayRef<State *> States,
           Host &Client)
    : F(F), Graph(Graph), States(States), Client(Client) {
  DenseMap<const State *, double> Weights;
  for (const State *S : States) {
    // Nothing says which part of an interpreted program is hot.
    double Weight = S == States.front() || (S->Header == S && S->Previous)
                        ? 1
                        : std::min(Weights[S], 1.0);
    for (auto [Next, Odds] : zip_equal(S->Ran.Next, oddsOf(*S)))
      Weights[Next.To] += Weight * Odds;
    for (Instruction &I : S->instructions())
      ++Copies[&I];
    if (!S->Key->IsLost)
      Versions[S->At].push_back(S);
    size_t Number = S->Key->IsLost ? 0 : Versions[S->At].size();
    addUp(*S, Weight, /*IsFirst=*/Number == 1);
    if (S->At->Owner->Caller)
      Entered.insert(S->At->Owner);
    if (S->Ran.Last && isa<SwitchInst>(S->Ran.Last) &&
        !S->Key->Cursors.empty() &&
        (Graph.Calls.rolesOf(*S->Ran.Last) & Role::Decodes))
      Undecided[&Graph.Calls.originOf(*S->Ran.Last)] +=
          S->Ran.How == Exit::Jump ? -1 : 1;
    Size += S->Ran.Size;
    Folds |= S->Ran.FoldsMemory || S->At->Owner->Caller;
    Splits |= Number > 1;
  }
}

void Plan::addUp(const State &S, double Weight, bool IsFirst) {
  const State::Result &Ran = S.Ran;
  uint64_t OwnSize = 0;
  if (IsFirst && S.At->Loop) {
    CostModel Costs(Client.analyses().getResult<TargetIRAnalysis>(F));
    for (Instruction &I : S.instructions())
      OwnSize += Costs.of(I).Size;
  }
  for (const FrameLoop *Loop = S.At->Loop; Loop; Loop = Loop->Parent) {
    Totals &Sum = Sums[Loop];
    Sum.Size += Ran.Size;
    Sum.OwnSize += OwnSize;
    Sum.HasLostStates |= S.Key->IsLost;
    if (S.Key->IsLost)
      continue;
    Sum.ReadsMarked |= Ran.ReadsMarked;
    Sum.AllIterations += S.Header == &S;
    Sum.Reads += Ran.Reads;
    Sum.Choices += Ran.Choices;
    if (Ran.IsDecidedByData)
      Sum.Choices += count_if(successors(Ran.Last), [&](BasicBlock *To) {
                       return Loop->contains(Graph.loopOf(*S.At->Owner, *To));
                     }) > 1;
    Sum.LocalIndices += Ran.LocalIndices;
    Sum.RunTimeBranches += S.branchesAtRunTime();
    Sum.SavedTime += Weight * Ran.Saved;
    Sum.RemainingTime += Weight * Ran.Time;
    Sum.IsUndefined |= Ran.How == Exit::Undefined;
    if (!Sum.LostAt || (Ran.Leaves && Ran.LostAt && !Sum.FallsBack))
      Sum.LostAt = Ran.LostAt;
    Sum.FallsBack |= Ran.Leaves || (Ran.LostAt && S.Key->Cursors.empty());
    if (Ran.How == Exit::Test &&
        (!Sum.Resumed || Sum.Resumed->Ran.Next.size() < Ran.Next.size()))
      Sum.Resumed = &S;
  }
  if (S.Header != &S || S.Key->IsLost)
    return;
  Totals &Sum = Sums[S.At->Loop];
  ++Sum.Iterations;
  if (!S.Previous || S.Previous->Key->IsLost) {
    ++Sum.Entries;
    return;
  }
  bool Advances = false;
  for (const CursorValue &One : differences(*S.Previous->Key, *S.Key)) {
    Advances |= One.Base != nullptr;
    Sum.Moving.insert(One.Name);
    Sum.IsSteered |= !One.IsCounter;
  }
  Sum.Advances |= Advances;
  if (!Advances && !Sum.FallsBack && S.Loss)
    Sum.LostAt = S.Loss;
  Sum.FallsBack |= !Advances;
}

const Plan::Totals &Plan::totalsOf(const FrameLoop &Loop) const {
  static const Totals Nothing;
  auto Sum = Sums.find(&Loop);
  return Sum == Sums.end() ? Nothing : Sum->second;
}

static bool isUnrollingDisabled(const Cycle &Loop, OptimizationLevel Level) {
  return any_of(predecessors(Loop.getHeader()), [&](BasicBlock *Latch) {
    MDNode *Hints = Latch->getTerminator()->getMetadata(LLVMContext::MD_loop);
    MDNode *Count = findOptionMDForLoopID(Hints, "llvm.loop.unroll.count");
    // At -O1 Clang disables it for every loop, and only a count is the user's.
    return Loop.contains(Latch) &&
           ((Count &&
             mdconst::extract<ConstantInt>(Count->getOperand(1))->isOne()) ||
            (Level != OptimizationLevel::O1 &&
             findOptionMDForLoopID(Hints, "llvm.loop.unroll.disable")));
  });
}

MaybeRefusal Plan::whyNotUnroll(const FrameLoop &Loop, bool IsNested) const {
  const Totals &Sum = totalsOf(Loop);
  if (isUnrollingDisabled(*Loop.Blocks, Client.level()))
    return Reason::UnrollingDisabled;
  if (!Sum.Advances || (Sum.FallsBack && !Sum.IsSteered))
    return Sum.LostAt ? Reason::CursorLost : Reason::DoesNotPay;
  bool Shrinks = Sum.Size <= Sum.OwnSize * Sum.Entries;
  // A search of a library's own table would become a tree, once for each use.
  if (Sum.IsSteered && !Sum.ReadsMarked && Sum.Reads > 0 && Sum.Choices == 0 &&
      Sum.RunTimeBranches > 0 && !Shrinks)
    return Reason::DoesNotPay;
  bool Pays = false;
  if (Sum.IsSteered && (Sum.Choices > 0 || IsNested)) {
    Pays = Sum.Size <= Sum.OwnSize + limits::ModestGrowth ||
           Sum.RemainingTime <= limits::RemainingPerSaved * Sum.SavedTime ||
           (IsNested && Shrinks);
  } else {
    bool IsShort =
        Sum.AllIterations <= (Sum.Reads > 0 ? limits::ReadingIterations
                                            : limits::CountedIterations) *
                                 Sum.Entries &&
        Sum.Size <= limits::CountedSize * Sum.Entries;
    // If it reads past the end, then only the end of the data has bounded it.
    Pays = Sum.Reads > 0
               ? !Sum.IsUndefined &&
                     (Shrinks ||
                      (IsShort && !(IsNested && Sum.RunTimeBranches > 0)))
               : IsShort && Sum.LocalIndices > 0 && Sum.RunTimeBranches == 0;
  }
  return Pays ? MaybeRefusal() : Reason::DoesNotPay;
}

/// A counted loop that pays takes the counted ones within it along.
void Plan::judge(const FrameLoop &Loop, bool InCounted, bool InSteered,
                 SmallVectorImpl<Objection> &All) const {
  const Totals &Sum = totalsOf(Loop);
  MaybeRefusal Why =
      Sum.isUnrolled() ? whyNotUnroll(Loop, InSteered) : std::nullopt;
  if (Why && InCounted && Why->Why == Reason::DoesNotPay && Sum.Advances &&
      !Sum.FallsBack)
    Why.reset();
  size_t Before = All.size();
  if (!Why || Sum.IsSteered)
    for (const FrameLoop *Inner : Loop.Children)
      judge(*Inner, InCounted || (Sum.isUnrolled() && !Sum.IsSteered),
            InSteered || Sum.IsSteered, All);
  // What is wrong within it may be all that keeps it from paying.
  if (Why && All.size() == Before)
    All.push_back({&Loop, Why});
}

/// Returns whether that allows less than before.
bool Plan::keep(const Objection &Against, SolverPolicy &Allowed) const {
  const Totals &Sum = totalsOf(*Against.Loop);
  SolverPolicy::Kept &Kept = Allowed.KeptLoops[Against.Loop];
  size_t Before = Kept.Merged.size();
  Kept.Merged.insert(Sum.Moving.begin(), Sum.Moving.end());
  if (!Kept.Why && Sum.Reads > 0) {
    Kept.Why = Against.Why;
    Kept.ReadsMarked = Sum.ReadsMarked;
    Kept.LostAt = Sum.LostAt;
  }
  return Kept.Merged.size() > Before;
}

/// The innermost one, or null.
const FrameLoop *Plan::unrolledAround(const ProgramPoint &At) const {
  const FrameLoop *Loop = At.Loop;
  while (Loop && !totalsOf(*Loop).isUnrolled())
    Loop = Loop->Parent;
  return Loop;
}

MaybeRefusal Plan::whyNotDuplicate(Instruction &I,
                                   const ProgramPoint &At) const {
  auto *Call = dyn_cast<CallBase>(&I);
  if (I.getType()->isTokenTy() ||
      isa<CallBrInst, CleanupReturnInst, CatchReturnInst>(I) ||
      (Call && Call->cannotDuplicate()))
    return Reason::LoopNotCopyable;
  if (!isConvergent(I))
    return std::nullopt;
  // Threads that part at a branch must meet again at the same barrier.
  const Totals *Outermost = nullptr;
  for (const FrameLoop *Loop = At.Loop; Loop; Loop = Loop->Parent)
    if (totalsOf(*Loop).isUnrolled())
      Outermost = &totalsOf(*Loop);
  if (!Outermost || Outermost->Entries > 1 || Outermost->RunTimeBranches > 0)
    return Reason::ConvergentLoop;
  return std::nullopt;
}

/// Merges the variable that has the most values at \p At. Returns whether there
/// was one.
bool Plan::mergeStatesOf(const ProgramPoint &At, SolverPolicy &Allowed) const {
  MapVector<Variable, DenseSet<std::pair<Value *, int64_t>>> Values;
  ArrayRef<const State *> All = Versions.find(&At)->second;
  for (const State *S : All)
    for (const State *Other : {All.front(), All.back()})
      for (const CursorValue &One : differences(*Other->Key, *S->Key))
        Values[One.Name].insert({One.Base, One.Offset});
  auto *Busiest = max_element(Values, [](auto &A, auto &B) {
    return A.second.size() < B.second.size();
  });
  return Busiest != Values.end() &&
         Allowed.KeptLoops[nullptr].Merged.insert(Busiest->first).second;
}

/// A frame must not keep much stack while the function may be called again.
bool Plan::closeLargeFrames() const {
  auto IsUsed = [&](Value &Pointer, auto &Self) -> bool {
    return any_of(Pointer.users(), [&](User *U) {
      auto &I = *cast<Instruction>(U);
      return isa<GetElementPtrInst>(I)
                 ? Self(I, Self)
                 : copiesOf(I) > 0 && !I.isLifetimeStartOrEnd();
    });
  };
  bool Closed = false;
  for (Frame *One : Entered)
    if (!F.doesNotRecurse() &&
        any_of(One->Body->getEntryBlock(), [&](Instruction &I) {
          auto *Object = dyn_cast<AllocaInst>(&I);
          return Object &&
                 Object->getAllocationSize(F.getDataLayout())
                         ->getKnownMinValue() > limits::RevealedArrays &&
                 IsUsed(I, IsUsed);
        })) {
      Graph.Calls.close(*One->Callee);
      Closed = true;
    }
  return Closed;
}

/// Where a recursion has lost its cursor, each level would hold the general
/// code.
bool Plan::closeLostRecursions() const {
  MapVector<Function *, uint64_t> Lost;
  for (const State *S : States)
    if (S->Key->IsLost && S->At->Owner->Caller)
      Lost[S->At->Owner->Callee] += S->Ran.Size;
  bool Closed = false;
  for (auto [Callee, Size] : Lost)
    if (Size > limits::SmallHelper &&
        Size > 2 * Callee->getInstructionCount() && isInRecursion(*Callee)) {
      Graph.Calls.close(*Callee);
      Closed = true;
    }
  return Closed;
}

bool Plan::restrict(SolverPolicy &Allowed) const {
  if (Allowed.IsPlain)
    return false;
  SmallVector<Objection> All;
  for (const FrameLoop *Loop : Graph.outermostLoops())
    judge(*Loop, false, false, All);
  // Callees that were only useful may be what makes a loop too large.
  if (!Entered.empty() && Allowed.LeastNeed != FrameNeed::Steering &&
      any_of(All, [&](const Objection &One) {
        const Totals &Sum = totalsOf(*One.Loop);
        return One.Why->Why == Reason::DoesNotPay && Sum.Choices > 0 &&
               Sum.Size > limits::ModestGrowth;
      })) {
    Allowed.LeastNeed = FrameNeed::Steering;
    return true;
  }
  bool Changed = false;
  for (const Objection &One : All)
    Changed |= keep(One, Allowed);
  if (Changed || closeLargeFrames() || closeLostRecursions())
    return true;

  for (const State *S : States)
    for (Instruction &I : S->instructions())
      if (MaybeRefusal Why =
              copiesOf(I) > 1 ? whyNotDuplicate(I, *S->At) : std::nullopt) {
        const FrameLoop *Loop = unrolledAround(*S->At);
        if (!std::exchange(Allowed.Guesses, false) &&
            !(Loop && keep({Loop, Why}, Allowed)) &&
            !(Versions.contains(S->At) && mergeStatesOf(*S->At, Allowed)))
          Allowed.IsPlain = true;
        return true;
      }
  uint64_t Growth = 0, Most = 1;
  const ProgramPoint *Worst = nullptr;
  for (const auto &[At, Own] : Versions) {
    if (Own.size() == 1 || unrolledAround(*At))
      continue;
    for (const State *S : drop_begin(Own))
      Growth += S->Ran.Size;
    if (Own.size() > Most)
      std::tie(Worst, Most) = std::pair(At, Own.size());
  }
  return Growth > limits::ModestGrowth && mergeStatesOf(*Worst, Allowed);
}

MaybeRefusal Plan::whyNotEmit() const {
  // Then the cursor goes every way, and each way is written out.
  for (auto [Switch, Excess] : Undecided)
    if (Excess > static_cast<int64_t>(limits::ValuesAtOneCursor) &&
        Size > F.getInstructionCount() + limits::ModestGrowth / 2)
      return Refusal(Reason::DispatchStays, *cast<Instruction>(Switch));
  for (const State *S : States)
    for (Instruction &I : S->instructions())
      if (returnsTwice(I))
        return Refusal(Reason::ReturnsTwice, I);
  return std::nullopt;
}

} // namespace calltailor
