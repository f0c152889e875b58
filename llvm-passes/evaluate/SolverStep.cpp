// SolverStep.cpp: runs the instructions of one state, up to its edges.
#include "llvm-passes/evaluate/Solver.h"

#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/evaluate/Fallback.h"
#include "llvm-passes/evaluate/HiddenBranches.h"
#include "llvm-passes/evaluate/OutlineHandlers.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/StackFrame.h"

using namespace llvm;

namespace calltailor {

CostModel::Cost Solver::costOf(Instruction &I) {
  auto [Found, IsNew] = KnownCosts.try_emplace(&I);
  if (IsNew)
    Found->second = Costs.of(I);
  return Found->second;
}

/// For an instruction that does not fold.
void Solver::countChoices(Instruction &I, State::Result &Ran) {
  auto Count = [&](Value &V) {
    AbstractValue Known = Values.valueOf(V);
    Ran.Choices += Known.C && Known.FromData && !isa<Constant>(V);
  };
  if (isa<SelectInst>(I) && !I.getType()->isIntegerTy(1)) {
    Count(*I.getOperand(0));
  } else if (auto *Call = dyn_cast<CallBase>(&I); Call && isRealCall(I)) {
    Count(*Call->getCalledOperand());
    if (Function *Callee = Values.calleeOf(*Call);
        Callee && callMatches(*Call, *Callee))
      for (Argument &Formal : make_filter_range(Callee->args(), isDemanded))
        Count(*Call->getArgOperand(Formal.getArgNo()));
  } else if (auto *Element = dyn_cast<GetElementPtrInst>(&I)) {
    int64_t Bytes = Values.valueOf(I).objectSize();
    if (Bytes < 0 || Bytes > static_cast<int64_t>(limits::RegisterArray))
      return;
    for (Value *Index : Element->indices()) {
      Count(*Index);
      Ran.LocalIndices += !isa<Constant>(Index) && Values.valueOf(*Index).C;
    }
  }
}

/// Returns false if the state must wait to see whether the guard ever holds.
bool Solver::decideGuard(State &Here, CallInst &I, Path &Along) {
  Guard Kind = *guardOf(I);
  HasFallback = true;
  bool Leaves = Kind == Guard::Always || Along.IsLost;
  if (!Leaves && Kind == Guard::AtStation) {
    AbstractValue Cursor = Values.valueOf(*I.getArgOperand(1));
    if ((Leaves = !Cursor.C) && !Along.Loss)
      Along.Loss = Cursor.Cause ? Cursor.Cause
                                : dyn_cast<Instruction>(I.getArgOperand(1));
  } else if (!Leaves && Kind == Guard::AtFetch) {
    FrameLoop *Loop = Here.At->Loop;
    while (Loop && Loop->Parent && Loop->Parent->Owner == Here.At->Owner)
      Loop = Loop->Parent;
    if (Values.valueOf(*I.getArgOperand(1)).C)
      Succeeded.insert(&I);
    else if (Allowed.IsPlain || Allowed.KeptLoops.contains(Loop))
      Leaves = false; // It is still specialized for all that is not data.
    else if (Succeeded.contains(&I))
      Leaves = true;
    else if (!IsLastWord)
      return false;
  }
  AbstractValue Answer =
      AbstractValue::constant(ConstantInt::getBool(I.getContext(), Leaves));
  Values.define(I, Answer);
  Here.Ran.Folds.push_back({&I, Answer, nullptr});
  if ((Here.Ran.Leaves = Leaves))
    Here.Ran.LostAt = Kind == Guard::Always ? &I : Along.Loss;
  return true;
}

/// The constants that \p Call passes, and the data in the objects that it does.
static SmallVector<Constant *, 0> constantsGivenTo(CallBase &Call,
                                                   Transfer &Values) {
  SmallVector<Constant *, 0> Given;
  for (Value *Arg : Call.args()) {
    AbstractValue Actual = Values.valueOf(*Arg);
    Given.push_back(Actual.C);
    if (Actual.Object)
      for (const Cell &One : Values.Memory.cellsOf(*Actual.Object))
        if (One.Value.FromData)
          Given.push_back(One.Value.C);
  }
  return Given;
}

/// Whether a level of the recursion around \p Caller has started just so.
bool Solver::repeats(const Frame &Caller, const Function &Callee,
                     ArrayRef<Constant *> Start) const {
  for (const Frame *Level = &Caller; Level; Level = Level->Caller)
    if (auto Found = Starts.find(Level); Level->Callee == &Callee &&
                                         Found != Starts.end() &&
                                         equal(Found->second, Start))
      return true;
  return false;
}

/// Null unless this state goes into the callee.
Frame *Solver::frameFor(State &Here, CallBase &Call, const Path &Along) {
  Frames &Calls = Graph.Calls;
  Function *Callee = Values.calleeOf(Call);
  if (!Callee || Callee->isDeclaration() || !callMatches(Call, *Callee) ||
      isFallback(*Callee) || isHandler(*Callee) || Along.IsLost ||
      Allowed.IsPlain || !(hasDemand(*Callee) || Allowed.EntersUnmarked) ||
      !Client.mayInline(*Callee))
    return nullptr;
  FrameNeed Need =
      frameNeedOf(Call, *Callee, Values, Calls, Gains,
                  {Resumes.mayBeReadBy(Along.Open, Call),
                   Along.Trail != 0 && !Here.Key->Cursors.empty()});
  bool IsNoInline = Client.isNoInline(*Callee) ||
                    Call.getAttributes().hasFnAttr(Attribute::NoInline);

  if (Need < Allowed.LeastNeed || (Need == FrameNeed::Useful && IsNoInline) ||
      (Need != FrameNeed::Steering && Here.At->Owner->isWithin(*Callee)))
    return nullptr;
  if (Calls.hasEntered(Call, *Callee))
    return Calls.enter(*Here.At->Owner, Call, *Callee);
  // Only data can end a recursion here, so each level must have read some.
  SmallVector<Constant *, 0> Start = constantsGivenTo(Call, Values);
  if (Exhausted ||
      (isInRecursion(*Callee) &&
       (!Given.IsFirst || repeats(*Here.At->Owner, *Callee, Start) ||
        Calls.recursiveFrames() >=
            limits::FramesPerRead *
                (Addresses.size() + (Need > FrameNeed::Useful)))))
    return nullptr;
  Steps += limits::StepsPerEntered * Calls.sizeOf(*Callee);
  Frame *New = Calls.enter(*Here.At->Owner, Call, *Callee);
  if (New)
    Starts[New] = std::move(Start);
  return New;
}

/// Gives each value of a cursor that \p I chooses a state of its own. Returns
/// whether it does.
bool Solver::fork(State &Here, Instruction &I, const Path &Along) {
  if (Along.IsLost || Allowed.IsPlain || Exhausted || !mayHideBranch(I) ||
      I.use_empty() || isMerged({&I, 0}, Here.At->Loop))
    return false;
  auto [IfTrue, IfFalse] = armsOf(I);
  AbstractValue A = Values.valueOf(*IfTrue), B = Values.valueOf(*IfFalse);
  if (!(A.C || B.C) || Values.valueOf(*I.getOperand(0)).C)
    return false;
  Here.Ran.How = Exit::Choice;
  Here.Ran.Size += CostModel::Test;
  Here.Ran.Time += CostModel::Test;
  ProgramPoint &After = Graph.pointAt(*Here.At->Owner, *I.getNextNode());
  for (Value *Arm : {IfTrue, IfFalse})
    leave(Here, {nullptr, nullptr, &I, Arm}, After, Along);
  return true;
}

/// Tests the unknown cursor \p V against what it is likely to be. Returns
/// whether that ends the state.
bool Solver::guess(State &Here, Value &V, Path &Along) {
  auto *I = dyn_cast<Instruction>(&V);
  if (Along.IsLost || !Allowed.Guesses || Allowed.IsPlain ||
      (I && I->isTerminator()) || isMerged({&V, 0}, Here.At->Loop))
    return false;
  ResumePoints::Guess Likely =
      Resumes.guess(V, Graph.Calls.rolesOf(V), Along.Open,
                    /*IsAtStart=*/Along.Trail == 0);
  if (Likely.IsOpen) {
    // That would take apart again what a loop that stays has merged.
    for (FrameLoop *Loop = Here.At->Loop; Loop; Loop = Loop->Parent)
      if (auto Kept = Allowed.KeptLoops.find(Loop);
          Kept != Allowed.KeptLoops.end() && Kept->second.Why)
        return false;
    Guessing.insert(&Here);
    if (!IsLastWord) {
      Waiting.insert(&Here);
      Here.MustRun = true;
      return true;
    }
  }
  if (Allowed.Stress)
    erase_if(Likely.Values, [&, Turn = Here.Number](Constant *) mutable {
      return (++Turn * 2654435761U + Allowed.Stress) / 8 % 3 == 0;
    });
  if (Likely.Values.empty())
    return false;
  Here.Ran.How = Exit::Test;
  for (unsigned Field :
       Graph.Calls.Cursors.fieldsReadBy(Graph.Calls.originOf(V)))
    SteeringFields |= bitOf(Field);
  Here.Ran.Size += CostModel::Test + Likely.Values.size();
  Here.Ran.Time += CostModel::Test;
  ProgramPoint &After =
      I ? Graph.pointAt(*Here.At->Owner, *I->getNextNode()) : *Here.At;
  for (Constant *C : Likely.Values) {
    Path Holds = Along;
    Holds.Loss = nullptr;
    Holds.Trail +=
        Likely.Values.size() > 1 ? static_cast<uint64_t>(hash_value(C)) : 0;
    if (auto *Load = dyn_cast<LoadInst>(&V))
      Resumes.assume(*Load, *C, Holds.Open, Likely.IsOpen);
    leave(Here, {nullptr, nullptr, &V, nullptr, nullptr, C}, After,
          std::move(Holds));
  }
  Instruction *Cause = I ? Values.valueOf(V).Cause : nullptr;
  leave(Here, {nullptr, nullptr, &V}, After,
        {{},
         Likely.IsFromLibrary && Cause ? Cause : I,
         Along.Trail,
         !Likely.IsFromLibrary});
  return true;
}

/// \p Known is the value of \p I.
void Solver::noteFields(Instruction &I, Roles Does, AbstractValue Known) {
  for (Value *Operand : I.operands())
    Known.FromFields |=
        isa<Constant>(Operand) ? 0 : Values.valueOf(*Operand).FromFields;
  if (Does & Role::Fetch)
    SteeringFields |= Known.FromFields;
  for (unsigned Field :
       Graph.Calls.Cursors.fieldsReadBy(Graph.Calls.originOf(I)))
    Known.FromFields |= bitOf(Field);
  Values.define(I, Known);
}

void Solver::noteFetch(State &Here, Instruction &I, Transfer::Outcome &Done,
                       Path &Along) {
  Value *Pointer = getLoadStorePointerOperand(&I);
  AbstractValue From = Values.valueOf(Pointer ? *Pointer : *I.getOperand(0));
  if (Done.IsFolded) {
    Succeeded.insert(&I);
    if (Done.Read)
      Resumes.fetch(*Done.Read, Along.Open);
    Along.Loss = Along.IsLost ? Along.Loss : nullptr;
    if (!Done.Read && From.Object) {
      Done.Value.FromData = true;
      Values.define(I, Done.Value);
      Along.Trail += hash_combine(From.Object, From.Low);
      ++Here.Ran.Reads;
      Here.Ran.ReadsMarked = true;
    }
    return;
  }
  if (!Pointer || From.C || From.Object)
    return;
  Done.Value.Cause = From.Cause ? From.Cause : &I;
  Values.define(I, Done.Value);
  const auto &Seen = cast<Instruction>(Graph.Calls.originOf(I));
  if (!Succeeded.contains(&I) &&
      !Graph.Calls.Cursors.Flows.of(*Seen.getOperand(0)).is(Flow::IntoMarked))
    return;
  Along.Loss = Along.Loss ? Along.Loss : Done.Value.Cause;
  Here.Ran.LostAt = Along.Loss;
}

/// Returns whether the state goes on after \p I.
bool Solver::execute(State &Here, Instruction &I, Path &Along) {
  State::Result &Ran = Here.Ran;
  ++Steps;
  Ran.Last = &I;
  auto *Call = dyn_cast<CallBase>(&I);
  if (Call && guardOf(I)) {
    if (decideGuard(Here, cast<CallInst>(I), Along))
      return true;
    Waiting.insert(&Here);
    Here.MustRun = true;
    return false;
  }
  if (Frame *Inner =
          Call && isRealCall(I) ? frameFor(Here, *Call, Along) : nullptr) {
    Ran.How = Exit::Jump;
    Ran.Saved += costOf(I).Time;
    countChoices(I, Ran);
    leave(Here, {nullptr, nullptr, nullptr, nullptr, Call},
          Graph.startOf(*Inner, Inner->Body->getEntryBlock()), Along);
    return false;
  }
  if (I.isTerminator() && !Call) {
    finish(Here, I, Along);
    return false;
  }

  Roles Does = Graph.Calls.rolesOf(I);
  auto *Load = dyn_cast<LoadInst>(&I);
  Constant *Stored = Load ? Resumes.certain(*Load, Along.Open) : nullptr;
  if (!Along.IsLost)
    Resumes.run(I, Does, Along.Open);
  Transfer::Outcome Done = Values.run(I);
  if (Done.IsUndefined) {
    Ran.How = Exit::Undefined;
    return false;
  }
  if (Stored && !Done.IsFolded && !Done.Value.Object) {
    Done = {AbstractValue::constant(Stored, /*FromData=*/true), nullptr, true};
    Values.define(I, Done.Value);
  } else if (Load && Done.IsFolded && !Done.Read && (Does & Role::Guessed) &&
             !Along.IsLost && Allowed.Guesses) {
    Resumes.assume(*Load, *Done.Value.C, Along.Open, /*WasOpen=*/false);
  }
  if ((Does & Role::Cursor) && !Done.Value.saysAnything() &&
      (!Done.Value.Cause || !Done.Value.Cause->getDebugLoc()) &&
      any_of(I.operand_values(), [&](Value *Operand) {
        return !isa<Constant>(Operand) && Values.valueOf(*Operand).isKnown();
      })) {
    Done.Value.Cause = &I; // A run-time value has moved a known cursor.
    Values.define(I, Done.Value);
  }
  if (Done.Read) {
    if (Values.valueOf(*I.getOperand(0)).FromData) {
      Addresses.insert(Done.Read);
      Resumes.boundBy(Addresses.size());
      Ran.ReadsMarked = true;
    }
    Along.Trail += hash_value(Done.Read);
    ++Ran.Reads;
  }
  if (Does & Role::Fetch)
    noteFetch(Here, I, Done, Along);
  if (Done.Value.isKnown() && (Does & (Role::Cursor | Role::Fetch)))
    noteFields(I, Does, Done.Value);
  if (Done.IsFolded ||
      (isa<LoadInst, CallInst>(I) && Done.Value.isExactAddress() &&
       isa<AllocaInst, Argument>(Done.Value.Object))) {
    Ran.Folds.push_back({&I, Done.Value, Done.End});
    Ran.FoldsMemory |= isa<LoadInst, CallBase>(I);
    Ran.Saved += costOf(I).Time;
    return true;
  }
  if (!Done.Value.isKnown() && (Does & Role::Cursor) && fork(Here, I, Along))
    return false;
  Ran.Size += costOf(I).Size;
  Ran.Time += costOf(I).Time;
  countChoices(I, Ran);
  if (!Done.Value.saysAnything() && (Does & (Role::Guessed | Role::Resumes)) &&
      guess(Here, I, Along))
    return false;
  if (I.isTerminator())
    finish(Here, I, Along);
  return !I.isTerminator();
}

/// Gives \p Here the edges of the terminator \p End.
void Solver::finish(State &Here, Instruction &End, const Path &Along) {
  State::Result &Ran = Here.Ran;
  Frame &Owner = *Here.At->Owner;
  BasicBlock *Block = End.getParent();
  Ran.How = Exit::Jump;
  auto *Invoke = dyn_cast_or_null<InvokeInst>(Owner.Call);
  if (isa<ReturnInst>(End) && Owner.Call)
    return leave(Here,
                 {nullptr, Invoke ? Invoke->getParent() : nullptr, Owner.Call,
                  cast<ReturnInst>(End).getReturnValue()},
                 Invoke
                     ? Graph.startOf(*Owner.Caller, *Invoke->getNormalDest())
                     : Graph.pointAt(*Owner.Caller, *Owner.Call->getNextNode()),
                 Along);
  if (isa<ResumeInst>(End) && Invoke) {
    LandingPadInst *Pad = Invoke->getLandingPadInst();
    return leave(Here, {nullptr, Invoke->getParent(), Pad, End.getOperand(0)},
                 Graph.pointAt(*Owner.Caller, *Pad->getNextNode()), Along);
  }

  Value *Condition =
      isa<BranchInst, SwitchInst>(End) ? deciderOf(End) : nullptr;
  AbstractValue Known =
      Condition ? Values.valueOf(*Condition) : AbstractValue();
  BasicBlock *Taken =
      isa<BranchInst>(End) && !Condition ? End.getSuccessor(0) : nullptr;
  if (auto *Value = dyn_cast_or_null<ConstantInt>(Known.C)) {
    auto *Switch = dyn_cast<SwitchInst>(&End);
    Taken = Switch ? Switch->findCaseValue(Value)->getCaseSuccessor()
                   : End.getSuccessor(Value->isOne() ? 0 : 1);
    Ran.IsDecidedByData = Known.FromData;
    if (auto *Test = dyn_cast<Instruction>(Condition); !Test || !guardOf(*Test))
      Ran.Saved += costOf(End).Time;
  }
  if (Taken)
    return leave(Here, {nullptr, Block}, Graph.startOf(Owner, *Taken), Along);
  Ran.How = Exit::Branch;
  Path After = Along;
  if (!isa<CallBase>(End)) {
    Ran.Size += costOf(End).Size;
    Ran.Time += costOf(End).Time;
    Resumes.run(End, Graph.Calls.rolesOf(End), After.Open);
    Values.run(End);
  }
  if (Condition)
    for (FrameLoop *Loop = Here.At->Loop; Loop; Loop = Loop->Parent)
      LoopSigns[Loop].Branches = true;
  for (BasicBlock *To : successors(Block))
    leave(Here, {nullptr, Block}, Graph.startOf(Owner, *To), After);
}

void Solver::step(State &Here) {
  Here.MustRun = false;
  Size -= std::min<uint64_t>(Size, Here.Ran.Size);
  Here.Ran = {};
  Values.restart(Here.Memory);
  for (const auto &[Index, Known] : Here.Inputs)
    Values.define(*Here.At->Inputs[Index].V, Known);
  Path Along{Here.Open, Here.Loss, Here.Trail, Here.Key->IsLost};
  bool GoesOn =
      &Here != &States.front() || none_of(F.args(), [&](Argument &Arg) {
        return (Graph.Calls.rolesOf(Arg) & Role::Resumes) &&
               !Values.valueOf(Arg).saysAnything() && guess(Here, Arg, Along);
      });
  for (Instruction *I = Here.At->At; GoesOn; I = I->getNextNode()) {
    unsigned Reads = Here.Ran.Reads, Indices = Here.Ran.LocalIndices;
    GoesOn = execute(Here, *I, Along);
    if (Here.Ran.Reads > Reads || Here.Ran.LocalIndices > Indices)
      for (FrameLoop *Loop = Here.At->Loop; Loop; Loop = Loop->Parent) {
        Signs &Seen = LoopSigns[Loop];
        Seen.Reads |= Here.Ran.Reads > 0;
        Seen.ReadsMarked |= Here.Ran.ReadsMarked;
        Seen.IndexesLocals |= Here.Ran.LocalIndices > 0;
      }
  }
  Size += Here.Ran.Size;
}

} // namespace calltailor
