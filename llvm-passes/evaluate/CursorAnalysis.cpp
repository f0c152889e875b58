// CursorAnalysis.cpp: the walk from the dispatches back to the cursors.
#include "llvm-passes/evaluate/CursorAnalysis.h"

#include "common/Limits.h"
#include "llvm-passes/analysis/CharacterClasses.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/evaluate/HiddenBranches.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

Value *deciderOf(const Instruction &I) {
  if (const auto *Branch = dyn_cast<BranchInst>(&I))
    return Branch->isConditional() ? Branch->getCondition() : nullptr;
  if (isa<SwitchInst, IndirectBrInst>(I))
    return I.getOperand(0);
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && Call->isIndirectCall() ? Call->getCalledOperand() : nullptr;
}

CursorAnalysis::CursorAnalysis(const DataFlow &Flows) : Flows(Flows) {
  for (Function *F : Flows.functions())
    for (Instruction &I : instructions(*F))
      findDispatches(I);
  drain();
  findResumes();
  for (Instruction *One : Dispatches)
    if (isa<SwitchInst>(One) && isFetched(*One->getOperand(0)))
      All[One] |= Role::Decodes;
}

ArrayRef<unsigned> CursorAnalysis::fieldsReadBy(const Value &I) const {
  auto Found = Reads.find(&I);
  return Found != Reads.end() ? ArrayRef(Found->second) : ArrayRef<unsigned>();
}

std::optional<unsigned> CursorAnalysis::find(Slot Which) const {
  for (auto [Index, One] : enumerate(Fields))
    if (!One.Object && One.Where == Which)
      return Index;
  return std::nullopt;
}

unsigned CursorAnalysis::addField(Value *Object, Slot Where) {
  for (auto [Index, One] : enumerate(Fields))
    if (One.Object == Object && One.Where == Where)
      return Index;
  if (Object)
    All[Object] |= Role::HoldsCursor;
  Fields.push_back({Object, Where});
  return Fields.size() - 1;
}

void CursorAnalysis::addReader(unsigned Field, Instruction &Reader) {
  auto *Owner = dyn_cast_or_null<Instruction>(Fields[Field].Object);
  for (SmallVector<Instruction *> Pending{&Reader}; !Pending.empty();) {
    Instruction *Next = Pending.pop_back_val();
    if (is_contained(fieldsReadBy(*Next), Field))
      continue;
    Reads[Next].push_back(Field);
    // A recursion may hand the object to another run of its own function.
    if (!Owner || Owner->getFunction() != Next->getFunction() ||
        getUnderlyingObject(Next->getOperand(0)) != Owner)
      append_range(Pending, Flows.callsOf(*Next->getFunction()));
  }
}

/// Whether \p Pointer is in a local array that could live in registers.
static bool isInSmallArray(const Flow &Pointer) {
  return any_of(Pointer.Locations, [](const Location &At) {
    auto *Array = dyn_cast<AllocaInst>(At.Object);
    return Array && Array->isStaticAlloca() &&
           Array->getAllocationSize(Array->getDataLayout())
                   ->getKnownMinValue() <= limits::RegisterArray;
  });
}

void CursorAnalysis::findDispatches(Instruction &I) {
  Value *Decider = deciderOf(I);
  if (Decider && Flows.of(*Decider).is(KnownData)) {
    Dispatches.push_back(&I);
    reach(*Decider, Way::Decides);
  }
  if (isa<SelectInst>(I) && !I.getType()->isIntegerTy(1))
    reach(*I.getOperand(0), Way::Decides);
  if (auto *Element = dyn_cast<GetElementPtrInst>(&I);
      Element && isInSmallArray(Flows.of(I)))
    for (Value *Index : Element->indices())
      reach(*Index, Way::Decides);
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return;
  if (Decider && Flows.of(*Decider).is(Flow::Known))
    use(I, *Decider, Way::Indirectly);
  Function *Callee = directCallee(*Call);
  if (!Callee || !callMatches(*Call, *Callee))
    return;
  for (Argument &Formal : make_filter_range(Callee->args(), isDemanded)) {
    Value &Actual = *Call->getArgOperand(Formal.getArgNo());
    reach(Actual, Way::Decides);
    if (Flows.of(Actual).is(DataPointer)) // It goes on in a copy of the callee.
      use(I, Actual, wayTo(Actual));
  }
}

CursorAnalysis::Way CursorAnalysis::wayTo(Value &Fetched) const {
  return Flows.of(Fetched).is(Flow::IntoMarked) ? Way::Directly
                                                : Way::Indirectly;
}

void CursorAnalysis::reach(Value &V, Way How) {
  if (isa<Constant>(V) || (How == Way::Decides && !Flows.of(V).is(KnownData)))
    return;
  if (How != Way::Decides)
    All[&V] |= Role::Cursor;
  Reached.insert({&V, static_cast<unsigned>(How)});
}

void CursorAnalysis::use(Instruction &User, Value &Operand, Way How) {
  if (How != Way::Decides)
    All[&User] |= Role::UsesCursor;
  reach(Operand, How);
}

void CursorAnalysis::drain() {
  for (; Done < Reached.size(); ++Done)
    step(*Reached[Done].first, static_cast<Way>(Reached[Done].second));
}

void CursorAnalysis::step(Value &V, Way How) {
  if (auto *Formal = dyn_cast<Argument>(&V)) {
    for (CallBase *Call : Flows.callsOf(*Formal->getParent()))
      use(*Call, *Call->getArgOperand(Formal->getArgNo()), How);
    return;
  }
  auto *I = dyn_cast<Instruction>(&V);
  if (!I || isa<AllocaInst>(I))
    return;
  if (auto *Load = dyn_cast<LoadInst>(I))
    return stepThroughLoad(*Load, How);
  if (isRealCall(*I))
    return stepThroughCall(cast<CallBase>(*I), How);
  // What can never be known is a loss, and so is all that goes into it.
  if (const Flow &Own = Flows.of(V); !Own.is(Flow::Known) &&
                                     !Own.is(Flow::Reloaded) &&
                                     !Own.is(Flow::IntoUnknown))
    return;
  for (Use &Operand : I->operands())
    // The solver treats this one as a branch, and what it tests as data.
    if (How != Way::Decides && mayHideBranch(*I) && Operand.getOperandNo() == 0)
      reach(*Operand, Way::Decides);
    else
      use(*I, *Operand, How);
}

void CursorAnalysis::stepThroughCall(CallBase &Call, Way How) {
  for (Function *Callee : Flows.calleesOf(Call))
    for (BasicBlock &Block : *Callee)
      if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator()))
        use(*Return, *Return->getReturnValue(), How);
  if (!Flows.calleesOf(Call).empty() || !Flows.of(Call).is(KnownData))
    return;
  bool ReadsText = any_of(
      Call.args(), [&](Value *Arg) { return Flows.of(*Arg).is(DataPointer); });
  All[&Call] |= ReadsText ? Role::Fetch : 0;
  for (Value *Arg : Call.args())
    use(Call, *Arg, ReadsText ? wayTo(*Arg) : How);
}

void CursorAnalysis::stepThroughLoad(LoadInst &Load, Way How) {
  Value &Pointer = *Load.getPointerOperand();
  const Flow &From = Flows.of(Pointer);
  if (auto *Entry = dyn_cast<GetElementPtrInst>(&Pointer);
      Entry && isCharacterTable(*Entry->getPointerOperand()))
    return use(Load, Pointer, How);
  if (From.is(DataPointer)) {
    All[&Load] |= Role::Fetch;
    use(Load, Pointer, wayTo(Pointer));
  }
  for (const Location &At : From.Locations) {
    if (!At.IsExact && From.is(Flow::IntoUnknown))
      continue;
    // What an earlier loop has derived from the data is data for this one.
    bool IsFetch = !At.IsExact && Flows.of(Load).is(KnownData);
    All[&Load] |= IsFetch ? Role::Fetch : 0;
    // Bytes are more often the output than a program.
    if (IsFetch && !Load.getType()->isIntegerTy(8))
      All[At.Object] |= Role::HoldsCursor;
    if (IsFetch || (How != Way::Decides && !From.is(Flow::IntoUnknown)))
      use(Load, Pointer, Way::Indirectly);
    stepIntoObject(Load, At, How);
  }
}

void CursorAnalysis::stepIntoObject(LoadInst &Load, Location At, Way How) {
  SmallVector<Location> Places{At};
  for (size_t Next = 0; Next < Places.size() && Next < limits::SourceSearch;
       ++Next) {
    Location Here = Places[Next];
    bool IsField =
        How != Way::Decides && Here.IsExact && !isFreshAllocation(*Here.Object);
    Slot Where{Load.getType(), Here.Offset};
    if (IsField && Next == 0)
      addReader(addField(Here.Object, Where), Load);
    for (auto &[By, Sources] : Flows.writersOf(Here, Load)) {
      if (auto *Store = dyn_cast<StoreInst>(By)) {
        use(*Store, *Store->getValueOperand(), How);
        if (!Here.IsExact && Flows.of(*Store->getValueOperand()).is(KnownData))
          use(*Store, *Store->getPointerOperand(), Way::Indirectly);
        continue;
      }
      for (Value *Arg : cast<CallBase>(By)->args())
        if (Flows.of(*Arg).is(DataPointer) && Sources.empty()) {
          All[By] |= Role::Fetch;
          use(*By, *Arg, wayTo(*Arg));
        }
      for (const Location &Source : Sources) {
        if (How != Way::Decides && Source.IsExact &&
            !isFreshAllocation(*Source.Object))
          addReader(addField(Source.Object, {Load.getType(), Source.Offset}),
                    *By);
        if (none_of(Places, [&](const Location &One) {
              return One.Object == Source.Object && One.Offset == Source.Offset;
            }))
          Places.push_back(Source);
      }
    }
  }
}

bool CursorAnalysis::isFetched(Value &V) const {
  SetVector<Value *> Behind;
  Behind.insert(&V);
  for (size_t Next = 0; Next < Behind.size(); ++Next) {
    if (isa<Constant>(Behind[Next]))
      continue;
    auto *I = dyn_cast<Instruction>(Behind[Next]);
    if (!I || !Flows.of(*I).is(Flow::Known))
      return false;
    if (auto *Load = dyn_cast<LoadInst>(I)) {
      const Flow &From = Flows.of(*Load->getPointerOperand());
      if (From.is(DataPointer))
        continue;
      for (const Location &At : From.Locations)
        for (const DataFlow::Writer &One : Flows.writersOf(At, *Load))
          if (isa<StoreInst>(One.At))
            Behind.insert(One.At->getOperand(0));
      if (From.is(Flow::IntoUnknown))
        return false;
    } else if (isRealCall(*I)) {
      for (Function *Callee : Flows.calleesOf(cast<CallBase>(*I)))
        for (BasicBlock &Block : *Callee)
          if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator()))
            Behind.insert(Return->getReturnValue());
    } else {
      Behind.insert(I->value_op_begin(), I->value_op_end());
    }
  }
  return true;
}

} // namespace calltailor
