#include "llvm-passes/evaluate/FramePolicy.h"

#include "llvm-passes/analysis/Demand.h"

using namespace llvm;

namespace calltailor {

/// The objects that would change or escape if argument \p ArgNo went to the
/// callee.
static SmallSetVector<Value *, 4> objectsAtRisk(CallBase &Call, unsigned ArgNo,
                                                Machine &Now) {
  SmallSetVector<Value *, 4> Found;
  AbstractValue Pointer = Now.valueOf(*Call.getArgOperand(ArgNo));
  if (!Pointer.Object || !Call.getArgOperand(ArgNo)->getType()->isPointerTy())
    return Found;
  PointerAccesses Uses = Now.accessesOf(Call, ArgNo);
  if (!Uses.Writes.empty() || !Uses.Escapes.empty())
    Found.insert(Pointer.Object);
  for (const Access &Read : Uses.Reads)
    for (const Cell &One :
         Now.Memory.cellsIn(*Pointer.Object, Pointer.Low + Read.begin(),
                            Pointer.High + Read.end()))
      if (One.Value.Object)
        Found.insert(One.Value.Object);
  for (size_t Next = 0; Next < Found.size(); ++Next)
    if (Found[Next] != Pointer.Object || !Uses.Escapes.empty())
      for (const Cell &One : Now.Memory.cellsOf(*Found[Next]))
        if (One.Value.Object)
          Found.insert(One.Value.Object);
  return Found;
}

static bool holdsData(Value &Object, const AbstractMemory &Memory) {
  return any_of(Memory.cellsOf(Object),
                [](const Cell &One) { return One.Value.FromData; });
}

/// Whether the callee indexes a local array that could live in registers.
static bool indexesSmallArray(CallBase &Call, unsigned ArgNo, Machine &Now) {
  Value &Actual = *Call.getArgOperand(ArgNo);
  auto *Array = dyn_cast_or_null<AllocaInst>(Now.valueOf(Actual).Object);
  if (!Array || !Actual.getType()->isPointerTy() ||
      Now.Memory.hasEscaped(*Array) ||
      *Array->getAllocationSize(Call.getDataLayout()) > limits::RegisterArray)
    return false;
  PointerAccesses Uses = Now.accessesOf(Call, ArgNo);
  return Uses.Escapes.empty() && any_of(Uses.Reads, [](const Access &Read) {
           return Read.Load && !Read.isExact();
         });
}

FrameNeed frameNeedOf(CallBase &Call, Function &Callee, Value &Result,
                      Machine &Now, const BindingTimes &Times, Payoffs &Gains) {
  bool GetsData = false, UsesData = false, AllConstant = true;
  bool MeetsDemand = hasDemand(Callee), IndexesArray = false;
  bool RisksCursor = false, RisksPointer = false, RisksObject = false;
  for (Argument &Formal : Callee.args()) {
    AbstractValue Actual = Now.valueOf(*Call.getArgOperand(Formal.getArgNo()));
    if (!Actual.C && demandOf(Formal) == Demand::Required && !Actual.Object)
      return FrameNeed::None; // The call must stay, to be judged.
    MeetsDemand &= Actual.C || !isDemanded(Formal);
    IndexesArray |=
        hasDemand(Callee) && indexesSmallArray(Call, Formal.getArgNo(), Now);
    AllConstant &= Actual.C != nullptr;
    bool IsData = Actual.C
                      ? Actual.FromData
                      : Actual.Object && holdsData(*Actual.Object, Now.Memory);
    for (Value *Object : objectsAtRisk(Call, Formal.getArgNo(), Now)) {
      bool IsKnown = !Now.Memory.cellsOf(*Object).empty();
      auto *Slot = dyn_cast<AllocaInst>(Object);
      IsData |= holdsData(*Object, Now.Memory);
      RisksPointer |= any_of(Now.Memory.cellsOf(*Object), [&](const Cell &One) {
        return One.Value.FromData && One.Value.C && Gains.isData(*One.Value.C);
      });
      RisksCursor |= Times.holdsSteering(*Object) &&
                     (IsKnown || !Now.Memory.hasEscaped(*Object));
      RisksObject |=
          IsKnown || (Slot && !Now.Memory.hasEscaped(*Slot) &&
                      *Slot->getAllocationSize(Call.getDataLayout()) <=
                          limits::OwnObjectSize);
    }
    GetsData |= IsData;
    UsesData |= IsData &&
                (isDemanded(Formal) ||
                 Gains.pays(Formal, Actual.Object || Gains.isData(*Actual.C)));
  }
  bool HasCursor = any_of(Call.args(), [&](Value *Arg) {
    AbstractValue Actual = Now.valueOf(*Arg);
    return Actual.C ||
           (Actual.Object && !Now.Memory.cellsOf(*Actual.Object).empty());
  });
  if (HasCursor &&
      (RisksCursor || (Times.steers(Result) && (GetsData || AllConstant))))
    return FrameNeed::Steering;
  if (UsesData && RisksPointer)
    return FrameNeed::MayMoveCursor;
  if (MeetsDemand && IndexesArray &&
      Callee.getInstructionCount() <= limits::CountedSize / 4)
    return FrameNeed::Useful;
  return UsesData && (RisksObject || (AllConstant && !Result.use_empty()))
             ? FrameNeed::Useful
             : FrameNeed::None;
}

} // namespace calltailor
