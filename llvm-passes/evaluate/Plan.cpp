#include "llvm-passes/evaluate/Plan.h"

#include "common/Limits.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/ProfDataUtils.h"

#include <numeric>

using namespace llvm;

namespace calltailor {

/// Puts the states in reverse postorder.
void Plan::findStates() {
  SmallVector<std::pair<const State *, unsigned>> Path{
      {&Found.States.front(), 0}};
  while (!Path.empty()) {
    auto &[S, Done] = Path.back();
    if (Done == S->Ran.Next.size()) {
      States.push_back(S);
      ++Copies[S->Block];
      Path.pop_back();
    } else if (const State *Next = S->Ran.Next[S->Ran.Next.size() - ++Done];
               ++IncomingEdges[Next] == 1) {
      Path.emplace_back(Next, 0);
    }
  }
  std::reverse(States.begin(), States.end());
}

/// How likely each successor is, as far as the IR says.
static SmallVector<double> oddsOf(const State &S) {
  SmallVector<uint32_t> Weights;
  if (S.Ran.Taken ||
      !extractBranchWeights(*S.Block->getTerminator(), Weights) ||
      Weights.size() != S.Ran.Next.size()) {
    Weights.clear();
    for (const State *Next : S.Ran.Next)
      Weights.push_back(!Next->Block->isEHPad() &&
                        !isa<UnreachableInst>(Next->Block->getTerminator()));
  }
  double Sum =
      std::max(1.0, std::accumulate(Weights.begin(), Weights.end(), 0.0));
  return to_vector_of<double>(
      map_range(Weights, [&](uint32_t One) { return One / Sum; }));
}

Plan::Plan(const FlowGraph &Graph, const Trace &Found, const Evaluation &With)
    : Graph(Graph), Found(Found), With(With) {
  findStates();
  DenseMap<const State *, double> Weights;
  for (const State *S : States) {
    // Nothing says which part of an interpreted program is hot.
    double Weight =
        S == States.front() || S->Previous ? 1 : std::min(Weights[S], 1.0);
    for (auto [Next, Odds] : zip_equal(S->Ran.Next, oddsOf(*S)))
      Weights[Next] += Weight * Odds;
    addUp(*S, Weight);
    HasGain |= S->Ran.FoldsMemory || Copies.lookup(S->Block) > 1;
  }
}

Variable Plan::variableOf(const State &S, size_t KeyIndex) const {
  const FlowGraph::Node &Node = Graph[*S.Block];
  if (KeyIndex < Node.Inputs.size())
    return {Node.Inputs[KeyIndex].Value, 0};
  const Field &Bytes = Node.KeyFields[KeyIndex - Node.Inputs.size()]->Bytes;
  return {Bytes.Object, Bytes.Offset};
}

void Plan::addUp(const State &S, double Weight) {
  const State::Result &Ran = S.Ran;
  for (const Cycle *Loop = Graph.loopOf(*S.Block); Loop;
       Loop = Loop->getParentCycle()) {
    Totals &Sum = Sums[Loop];
    bool IsDecided = Ran.Taken && conditionOf(*S.Block->getTerminator());
    Sum.AllIterations += S.Header == &S;
    Sum.Remaining += Ran.Remaining + S.branchesAtRunTime();
    Sum.Reads += Ran.Reads;
    Sum.Choices +=
        Ran.Choices + (Ran.IsDecidedByData &&
                       count_if(successors(S.Block), [&](BasicBlock *To) {
                         return Graph.contains(*Loop, *To);
                       }) > 1);
    Sum.LocalIndices += Ran.LocalIndices;
    Sum.RunTimeBranches += S.branchesAtRunTime();
    Sum.SavedWork += Weight * static_cast<double>(Ran.Folds.size() + IsDecided);
    Sum.RemainingWork += Weight * (Ran.Remaining + S.branchesAtRunTime());
    Sum.IsUndefined |= Ran.Undefined != nullptr;
    Sum.LostAt = Sum.LostAt ? Sum.LostAt : Ran.LostAt;
  }
  if (S.Header != &S)
    return;
  const Cycle *Loop = Graph.loopAt(*S.Block);
  Totals &Sum = Sums[Loop];
  ++Sum.Iterations;
  Sum.Entries += !S.Previous;
  const FlowGraph::Node &Node = Graph[*S.Block];
  bool Advances = false;
  for (size_t Index = 0; S.Previous && Index < S.Key.size(); ++Index) {
    if (S.Key[Index] == S.Previous->Key[Index])
      continue;
    Advances |= S.Key[Index].first != nullptr;
    if (Index >= Node.Inputs.size() || Node.Inputs[Index].Steers)
      Sum.Cursor.insert(variableOf(S, Index));
  }
  Sum.Advances |= Advances;
  Sum.FallsBack |= S.Previous && !Advances;
}

const Plan::Totals &Plan::totalsOf(const Cycle &Loop) const {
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

MaybeRefusal Plan::whyNotUnroll(const Cycle &Loop, bool IsNested) const {
  const Totals &Sum = totalsOf(Loop);
  if (isUnrollingDisabled(Loop, With.Client.level()))
    return Reason::UnrollingDisabled;
  if (!Sum.Advances || (Sum.FallsBack && Sum.Cursor.empty()))
    return Sum.LostAt ? Refusal(Reason::CursorLost, *Sum.LostAt)
                      : Reason::DoesNotPay;
  uint64_t Own = 0;
  for (const BasicBlock *Block : Loop.blocks())
    Own += Copies.contains(Block) ? Block->size() : 0;
  bool Shrinks = Sum.Remaining <= Own * Sum.Entries;
  bool Pays = false;
  if (!Sum.Cursor.empty() && (Sum.Choices > 0 || IsNested)) {
    Pays = Sum.Remaining <= Own + limits::ModestGrowth ||
           Sum.RemainingWork <= limits::RemainingPerSaved * Sum.SavedWork ||
           (IsNested && Shrinks);
  } else {
    bool IsShort =
        Sum.AllIterations <= (Sum.Reads > 0 ? limits::ReadingIterations
                                            : limits::CountedIterations) *
                                 Sum.Entries &&
        Sum.Remaining <= limits::CountedSize * Sum.Entries;
    // If it reads past the end, then only the end of the data has bounded it.
    Pays = Sum.Reads > 0
               ? !Sum.IsUndefined &&
                     (Shrinks ||
                      (IsShort && !(IsNested && Sum.RunTimeBranches > 0)))
               : IsShort && Sum.LocalIndices > 0 && Sum.RunTimeBranches == 0;
  }
  if (!Pays)
    return Reason::DoesNotPay;
  if (Sum.Remaining > With.Client.largestLoop() ||
      Found.States.size() > limits::EvaluatedStates)
    return Reason::LoopTooLarge;

  return std::nullopt;
}

/// A counted loop that pays takes the counted ones within it along.
void Plan::judge(const Cycle &Loop, bool InCounted, bool InSteered,
                 SmallVectorImpl<Objection> &All) const {
  const Totals &Sum = totalsOf(Loop);
  bool IsSteered = !Sum.Cursor.empty();
  MaybeRefusal Why =
      Sum.isUnrolled() ? whyNotUnroll(Loop, InSteered) : std::nullopt;
  if (Why && InCounted && Why->Why == Reason::DoesNotPay && Sum.Advances &&
      !Sum.FallsBack)
    Why.reset();
  size_t Before = All.size();
  if (!Why || IsSteered)
    for (const Cycle *Inner : Loop.children())
      judge(*Inner, InCounted || (Sum.isUnrolled() && !IsSteered),
            InSteered || IsSteered, All);
  // What is wrong within it may be all that keeps it from paying.
  if (Why && All.size() == Before)
    All.push_back({Loop.getHeader(),
                   SmallVector<Variable, 2>(Sum.Cursor.getArrayRef()),
                   Sum.Reads > 0 ? Why : std::nullopt});
}

MaybeRefusal Plan::whyNotDuplicate(BasicBlock &Block) const {
  CallBase *Entered = With.Calls.callAt(*Block.getTerminator());
  bool Waits = Entered && isConvergent(*Entered);
  for (Instruction &I : Block) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (I.getType()->isTokenTy() ||
        isa<CallBrInst, CleanupReturnInst, CatchReturnInst>(I) ||
        (Call && Call->cannotDuplicate()))
      return Reason::LoopNotCopyable;
    Waits |= isConvergent(I);
  }
  // Threads that part at a branch must meet again at the same barrier.
  const Totals *Outermost = nullptr;
  for (const Cycle *Loop = Graph.loopOf(Block); Loop;
       Loop = Loop->getParentCycle())
    if (totalsOf(*Loop).isUnrolled())
      Outermost = &totalsOf(*Loop);
  if (Waits &&
      (!Outermost || Outermost->Entries > 1 || Outermost->RunTimeBranches > 0))
    return Reason::ConvergentLoop;
  return std::nullopt;
}

Plan::Objection Plan::objectionTo(BasicBlock &Block, MaybeRefusal Why) const {
  ArrayRef<const State *> Versions = Found.Versions.find(&Block)->second;
  size_t Busiest = 0, Most = 0;
  for (size_t Index : seq(Versions.front()->Key.size())) {
    DenseSet<State::KeyPart> Values;
    for (const State *S : Versions)
      Values.insert(S->Key[Index]);
    if (Values.size() > Most)
      std::tie(Busiest, Most) = std::pair(Index, Values.size());
  }
  const FlowGraph::Node &Node = Graph[Block];
  const Cycle *Loop = Graph.loopOf(Block);
  while (Loop && !totalsOf(*Loop).isUnrolled())
    Loop = Loop->getParentCycle();
  if (!Loop || totalsOf(*Loop).Reads == 0)
    Why.reset();
  if (Busiest < Node.Inputs.size() && !Node.Inputs[Busiest].Steers)
    return {Node.Inputs[Busiest].CountsIn->getHeader(), {}, Why};
  return {Loop ? Loop->getHeader() : nullptr,
          {variableOf(*Versions.front(), Busiest)},
          Why};
}

SmallVector<Plan::Objection, 0> Plan::objections() const {
  SmallVector<Objection, 0> All;
  for (const Cycle *Loop : Graph.Loops.toplevel_cycles())
    judge(*Loop, false, false, All);
  if (!All.empty())
    return All;
  uint64_t Growth = 0;
  BasicBlock *Worst = nullptr;
  for (BasicBlock &Block : Graph.F) {
    unsigned Count = Copies.lookup(&Block);
    if (Count < 2)
      continue;
    if (MaybeRefusal Why = whyNotDuplicate(Block))
      return {objectionTo(Block, Why)};
    const Cycle *Loop = Graph.loopOf(Block);
    while (Loop && !totalsOf(*Loop).isUnrolled())
      Loop = Loop->getParentCycle();
    if (Loop)
      continue;
    Growth += (Count - 1) * Block.size();
    Worst = Worst && Copies.lookup(Worst) >= Count ? Worst : &Block;
  }
  if (Growth > limits::ModestGrowth)
    All.push_back(objectionTo(*Worst, std::nullopt));
  return All;
}

} // namespace calltailor
