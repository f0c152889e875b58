#include "llvm-passes/evaluate/Tracer.h"

#include "common/Limits.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/evaluate/HiddenBranches.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/StackFrame.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

#include <set>

using namespace llvm;

namespace calltailor {
namespace {

class Tracer {
public:
  Tracer(const FlowGraph &Graph, Evaluation &With)
      : Graph(Graph), With(With), Now(With.Runner) {}

  Trace run(function_ref<bool(const Trace &)> ShouldStop) {
    Now.start();
    step(Result.States.emplace_back(
        State{&Graph.F.getEntryBlock(), {}, {}, Now.Memory}));
    for (uint64_t Check = limits::ModestGrowth;
         !Pending.empty() && !Result.Runaway;) {
      State &Next = Result.States[std::get<2>(*Pending.begin())];
      Pending.erase(Pending.begin());
      Now.resume(Next.Memory);
      for (auto [Input, Known] :
           zip_equal(Graph[*Next.Block].Inputs, Next.Inputs))
        Now.define(*Input.Value, Known);
      step(Next);
      if ((Result.IsTooLarge = Now.CopiedCells > limits::TracedCells))
        break;
      if (Size < Check)
        continue;
      Check = std::min(2 * Check, Check + limits::EvaluatedSize / 4);
      if ((Result.IsStopped = ShouldStop(Result)))
        break;
    }
    return std::move(Result);
  }

private:
  /// What the states of a loop have done so far.
  struct Signs {
    bool Reads = false, IndexesLocals = false, Branches = false;
  };

  /// Earlier iterations come first, so that a loop settles before what follows
  /// it.
  void schedule(State &S) {
    Pending.insert({S.Depth, Graph[*S.Block].Rank, S.Number});
  }

  bool counts(const Cycle *Loop) const {
    return Loop && !With.Policy.Uncounted.contains(Loop->getHeader()) &&
           !Result.GivenUp.contains(Loop->getHeader());
  }

  static State::KeyPart keyOf(const AbstractValue &Known) {
    return Known.isExactAddress() ? State::KeyPart(Known.Object, Known.Low)
                                  : State::KeyPart(Known.C, 0);
  }

  State::KeyPart keyOf(const BindingTimes::SteeringField &One) const {
    Value &Object = *One.Bytes.Object;
    return One.Ty ? keyOf(Now.Memory.read(Object, One.Bytes.Offset, One.Ty,
                                          ~AnyStore))
                  : State::KeyPart(
                        Now.Memory.hasEscaped(Object) ? nullptr : &Object, 0);
  }

  /// A rare call, such as one that takes a lock, may be all that lets an object
  /// escape.
  void noteEscapes(const AbstractMemory &Other) {
    for (Instruction &Slot : Graph.F.getEntryBlock()) {
      if (!isa<AllocaInst>(Slot) ||
          Other.hasEscaped(Slot) == Now.Memory.hasEscaped(Slot))
        continue;
      if ((Other.hasEscaped(Slot) ? Now.Memory : Other).cellsOf(Slot).size() >
          1)
        With.Times.noteEscapeOnOnePath(Slot);
    }
  }

  /// Gives up a count as soon as it is plain that writing it out will not pay.
  void checkCount(const State &Header) {
    const Cycle *Loop = Graph.loopAt(*Header.Block);
    Signs Seen = LoopSigns.lookup(Loop);
    uint64_t Most = Seen.Reads ? limits::ReadingIterations
                    : Seen.IndexesLocals && !Seen.Branches
                        ? limits::CountedIterations
                        : 1;
    if (Header.Iteration > Most && counts(Loop) &&
        any_of(zip_first(Graph[*Header.Block].Inputs, Header.Key),
               [&](auto Pair) {
                 return std::get<0>(Pair).CountsIn == Loop &&
                        std::get<1>(Pair).first;
               }))
      Result.GivenUp.insert(Header.Block);
  }

  void place(State &New, const State &From) {
    New.Number = Result.States.size() - 1;
    New.Depth = From.Depth;
    New.Header = From.Header;
    while (New.Header &&
           !Graph.contains(*Graph.loopAt(*New.Header->Block), *New.Block))
      New.Header = New.Header->Outer;
    if (Graph.loopAt(*New.Block)) {
      const State *Last = std::exchange(New.Header, &New);
      New.Previous = Last && Last->Block == New.Block ? Last : nullptr;
      New.Outer = New.Previous ? Last->Outer : Last;
      New.Iteration = New.Previous ? Last->Iteration + 1 : 0;
      New.Depth += New.Previous != nullptr;
      checkCount(New);
    }
    auto &Versions = Result.Versions[New.Block];
    Versions.push_back(&New);
    ++Size;
    if (Versions.size() >
        limits::FreeIterations + limits::IterationsPerRead * Addresses.size())
      Result.Runaway = New.Block;
  }

  State *enter(const State &From, BasicBlock &To) {
    const FlowGraph::Node &Node = Graph[To];
    SmallVector<AbstractValue, 0> Inputs;
    std::vector<State::KeyPart> Key;
    for (const FlowGraph::Input &Input : Node.Inputs) {
      auto *Phi = dyn_cast<PHINode>(Input.Value);
      Inputs.push_back(
          Now.valueOf(Phi && Phi->getParent() == &To
                          ? *Phi->getIncomingValueForBlock(From.Block)
                          : *Input.Value));
      bool IsKey =
          !With.Policy.IsPlain && (Input.Steers || counts(Input.CountsIn));
      Key.push_back(IsKey ? keyOf(Inputs.back()) : State::KeyPart());
    }
    for (const BindingTimes::SteeringField *One : Node.KeyFields)
      Key.push_back(With.Policy.IsPlain ? State::KeyPart() : keyOf(*One));
    Result.Steps += Key.size() / 4;

    State *&Found = Seen[{&To, Key}];
    if (!Found) {
      Found = &Result.States.emplace_back(
          State{&To, std::move(Key), std::move(Inputs), Now.Memory});
      place(*Found, From);
      schedule(*Found);
      return Found;
    }
    if (!Graph.loopOf(To))
      noteEscapes(Found->Memory);
    bool Changed = Found->Memory.meet(Now.Memory);
    for (auto [Old, New] : zip_equal(Found->Inputs, Inputs)) {
      bool WillEscape = New.Object && New.Object != Old.Object &&
                        !Found->Memory.hasEscaped(*New.Object);
      AbstractValue Both = Found->Memory.meet(Old, New);
      Changed |=
          WillEscape || !Both.saysSameAs(Old) || (Both.Cause && !Old.Cause);
      Old = Both;
    }
    if (Changed)
      schedule(*Found);
    return Found;
  }

  void noteChoice(Value &V, State::Result &Ran) {
    if (AbstractValue Known = Now.valueOf(V);
        Known.C && Known.FromData && isa<Instruction>(V)) {
      With.Times.noteChoice(V);
      ++Ran.Choices;
    }
  }

  /// For an instruction that does not fold.
  void countChoices(Instruction &I, State::Result &Ran) {
    if (isa<SelectInst>(I) && !I.getType()->isIntegerTy(1)) {
      noteChoice(*I.getOperand(0), Ran);
    } else if (auto *Call = dyn_cast<CallBase>(&I); Call && isRealCall(I)) {
      noteChoice(*Call->getCalledOperand(), Ran);
      bool MayFork = Call->isIndirectCall() && !Graph.loopOf(*I.getParent());
      if (MayFork)
        With.Times.noteTarget(*Call->getCalledOperand());
      Function *Callee = Now.calleeOf(*Call);
      if (!Callee || Callee->isDeclaration() || !callMatches(*Call, *Callee))
        return;
      for (Argument &Formal : Callee->args()) {
        Value &Actual = *Call->getArgOperand(Formal.getArgNo());
        if (isDemanded(Formal))
          noteChoice(Actual, Ran);
        // The cursor goes on in a copy of the callee.
        if (AbstractValue Known = Now.valueOf(Actual);
            Known.C && Known.FromData && With.Gains.isData(*Known.C) &&
            (isDemanded(Formal) || (With.Policy.EntersUnmarked &&
                                    With.Gains.pays(Formal, /*IsData=*/true))))
          With.Times.noteTarget(Actual);
      }
    } else if (auto *Element = dyn_cast<GetElementPtrInst>(&I)) {
      auto *Array = dyn_cast_or_null<AllocaInst>(Now.valueOf(I).Object);
      if (!Array ||
          *Array->getAllocationSize(I.getDataLayout()) > limits::RegisterArray)
        return;
      for (Value *Index : Element->indices()) {
        noteChoice(*Index, Ran);
        Ran.LocalIndices += isa<Instruction>(Index) && Now.valueOf(*Index).C;
      }
    }
  }

  bool hidesBranch(Instruction &I) const {
    return With.Times.steers(I) && !With.Policy.IsPlain && mayHideBranch(I) &&
           !I.use_empty() &&
           (!isa<SelectInst>(I) || (Now.valueOf(*I.getOperand(1)).C &&
                                    Now.valueOf(*I.getOperand(2)).C));
  }

  /// Returns false if the rest of the block cannot run, or not yet be known.
  bool execute(Instruction &I, State::Result &Ran) {
    ++Result.Steps;
    if (auto *Call = dyn_cast<CallBase>(&I); Call && isRealCall(I))
      if (auto [Callee, Need] = frameFor(*Call);
          Callee && !With.Calls.entryOf(*Call, *Callee)) {
        Result.MissingFrames.insert({Call, Callee});
        // This trace will be repeated, so it may skip the call to find more.
        return Need != FrameNeed::Steering;
      }
    Machine::Outcome Done = Now.run(I);
    if (Done.IsUndefined) {
      Ran.Undefined = &I;
      return false;
    }
    if (Done.Read) {
      Addresses.insert(Done.Read);
      ++Ran.Reads;
    }
    if (Done.IsFolded ||
        (isa<LoadInst, CallInst>(I) && Done.Value.isExactAddress())) {
      Ran.Folds.push_back({&I, Done.Value, Done.End});
      Ran.FoldsMemory |= isa<LoadInst, CallBase>(I);
      return true;
    }
    if (Done.Length) {
      Ran.Folds.push_back({&I, Done.Value, nullptr, Done.Length});
      With.Times.noteLength(I);
    }
    if (!Done.Value.isKnown() && hidesBranch(I)) {
      Result.HiddenBranches.insert(&I);
      return false;
    }
    if (With.Times.isDispatch(I) && !isa<MemTransferInst>(I))
      Ran.LostAt = Done.Value.Cause;
    else if (With.Times.losesCursor(I))
      Ran.LostAt = &I;
    Ran.Remaining += !isa<BranchInst, SwitchInst, AllocaInst>(I) &&
                     !isAssumeLikeIntrinsic(&I);
    countChoices(I, Ran);
    return true;
  }

  /// The callee, if this state goes into it.
  std::pair<Function *, FrameNeed> frameFor(CallBase &Call) {
    Function *Callee = Now.calleeOf(Call);
    if (!Callee || Callee->isDeclaration() || !callMatches(Call, *Callee) ||
        !(hasDemand(*Callee) ? With.Policy.EntersMarked
                             : With.Policy.EntersUnmarked))
      return {};
    FrameNeed Need = frameNeedOf(Call, *Callee, With.Calls.resultOf(Call), Now,
                                 With.Times, With.Gains);
    bool IsNoInline = With.Client.isNoInline(*Callee) ||
                      Call.getAttributes().hasFnAttr(Attribute::NoInline);
    if (Need < With.Policy.LeastNeed ||
        (Need == FrameNeed::Useful && IsNoInline) ||
        (Need != FrameNeed::Steering && With.Calls.isWithin(Call, *Callee)))
      return {};
    // Only data can end a recursion here, so each level must have read some.
    bool MayUnfold = !isInRecursion(*Callee) ||
                     (With.Policy.EntersRecursions &&
                      With.Calls.recursiveFrames() <= Addresses.size());
    bool IsPossible =
        With.Calls.entryOf(Call, *Callee) ||
        (MayUnfold && With.Client.mayInline(*Callee) &&
         With.Calls.mayEnter(Call, *Callee, With.Client.analyses()));
    return {IsPossible ? Callee : nullptr, Need};
  }

  BasicBlock *successorFor(Instruction &End, State::Result &Ran) {
    if (CallBase *Call = With.Calls.callAt(End)) {
      Function *Callee = frameFor(*Call).first;
      BasicBlock *Entry =
          Callee ? With.Calls.entryOf(*Call, *Callee).value_or(nullptr)
                 : nullptr;
      if (Entry)
        noteChoice(*Call->getCalledOperand(), Ran);
      return Entry ? Entry : End.getSuccessor(0);
    }
    Value *Condition = conditionOf(End);
    if (!Condition)
      return isa<BranchInst>(End) ? End.getSuccessor(0) : nullptr;
    AbstractValue Known = Now.valueOf(*Condition);
    auto *Value = dyn_cast_or_null<ConstantInt>(Known.C);
    if (!Value)
      return nullptr;
    if ((Ran.IsDecidedByData = Known.FromData))
      With.Times.noteChoice(*Condition);
    if (auto *Switch = dyn_cast<SwitchInst>(&End))
      return Switch->findCaseValue(Value)->getCaseSuccessor();
    return End.getSuccessor(Value->isOne() ? 0 : 1);
  }

  void step(State &Here) {
    Size -= Here.Ran.Remaining;
    State::Result &Ran = Here.Ran = {};
    Instruction &End = *Here.Block->getTerminator();
    bool Completes = all_of(*Here.Block, [&](Instruction &I) {
      return isa<PHINode>(I) || execute(I, Ran);
    });
    Size += Ran.Remaining;
    if (!Completes)
      return;
    Ran.Taken = successorFor(End, Ran);
    for (const Cycle *Loop = Graph.loopOf(*Here.Block); Loop;
         Loop = Loop->getParentCycle()) {
      Signs &Seen = LoopSigns[Loop];
      Seen = {Seen.Reads || Ran.Reads > 0,
              Seen.IndexesLocals || Ran.LocalIndices > 0,
              Seen.Branches || Here.branchesAtRunTime()};
    }
    if (Ran.Taken)
      return Ran.Next.push_back(enter(Here, *Ran.Taken));
    for (BasicBlock *To : successors(Here.Block))
      Ran.Next.push_back(enter(Here, *To));
  }

  const FlowGraph &Graph;
  Evaluation &With;
  Machine &Now;
  Trace Result;
  std::map<std::pair<BasicBlock *, std::vector<State::KeyPart>>, State *> Seen;
  std::set<std::tuple<unsigned, unsigned, size_t>> Pending;
  DenseSet<Constant *> Addresses;
  DenseMap<const Cycle *, Signs> LoopSigns;
  /// The states, and the instructions that remain in them.
  uint64_t Size = 0;
};

} // namespace

Trace trace(const FlowGraph &Graph, Evaluation &With,
            function_ref<bool(const Trace &)> ShouldStop) {
  return Tracer(Graph, With).run(ShouldStop);
}

} // namespace calltailor
