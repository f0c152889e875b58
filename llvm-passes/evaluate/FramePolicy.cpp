#include "llvm-passes/evaluate/FramePolicy.h"

#include "llvm-passes/analysis/Demand.h"

using namespace llvm;

namespace calltailor {

/// The objects that would change or escape if argument \p ArgNo went to the
/// callee.
static SmallSetVector<Value *, 4> objectsAtRisk(CallBase &Call, unsigned ArgNo,
                                                Transfer &Values) {
  SmallSetVector<Value *, 4> Found;
  AbstractValue Pointer = Values.valueOf(*Call.getArgOperand(ArgNo));
  if (!Pointer.Object || !Call.getArgOperand(ArgNo)->getType()->isPointerTy())
    return Found;
  PointerAccesses Uses = Values.accessesOf(Call, ArgNo);
  if (!Uses.Writes.empty() || !Uses.Escapes.empty())
    Found.insert(Pointer.Object);
  for (const Access &Read : Uses.Reads)
    for (const Cell &One :
         Values.Memory.cellsIn(*Pointer.Object, Pointer.Low + Read.begin(),
                               Pointer.High + Read.end()))
      if (One.Value.Object)
        Found.insert(One.Value.Object);
  for (size_t Next = 0; Next < Found.size(); ++Next)
    if (Found[Next] != Pointer.Object || !Uses.Escapes.empty())
      for (const Cell &One : Values.Memory.cellsOf(*Found[Next]))
        if (One.Value.Object)
          Found.insert(One.Value.Object);
  return Found;
}

static bool holdsData(Value &Object, const AbstractMemory &Memory) {
  return any_of(Memory.cellsOf(Object),
                [](const Cell &One) { return One.Value.FromData; });
}

/// Whether the callee indexes a local array that could live in registers.
static bool indexesSmallArray(CallBase &Call, unsigned ArgNo,
                              Transfer &Values) {
  Value &Actual = *Call.getArgOperand(ArgNo);
  auto *Array = dyn_cast_or_null<AllocaInst>(Values.valueOf(Actual).Object);
  if (!Array || !Actual.getType()->isPointerTy() ||
      Values.Memory.hasEscaped(*Array) ||
      *Array->getAllocationSize(Call.getDataLayout()) > limits::RegisterArray)
    return false;
  PointerAccesses Uses = Values.accessesOf(Call, ArgNo);
  return Uses.Escapes.empty() && any_of(Uses.Reads, [](const Access &Read) {
           return Read.Load && !Read.isExact();
         });
}

FrameNeed frameNeedOf(CallBase &Call, Function &Callee, Transfer &Values,
                      const Frames &Calls, Payoffs &Gains,
                      Circumstances Around) {
  bool GetsData = false, UsesData = false, AllConstant = true;
  bool ReadsKnown = false, MeetsDemand = hasDemand(Callee),
       IndexesArray = false;
  bool RisksCursor = false, RisksPointer = false, RisksObject = false;
  for (Argument &Formal : Callee.args()) {
    AbstractValue Actual =
        Values.valueOf(*Call.getArgOperand(Formal.getArgNo()));
    if (!Actual.C && demandOf(Formal) == Demand::Required && !Actual.Object)
      return FrameNeed::None; // The call must stay, to be judged.
    MeetsDemand &= Actual.C || !isDemanded(Formal);
    IndexesArray |=
        hasDemand(Callee) && indexesSmallArray(Call, Formal.getArgNo(), Values);
    AllConstant &= Actual.C != nullptr;
    if (Actual.isExactAddress() && Formal.getType()->isPointerTy()) {
      PointerAccesses Uses = Values.accessesOf(Call, Formal.getArgNo());
      ReadsKnown |=
          Uses.Writes.empty() && Uses.Escapes.empty() &&
          any_of(Uses.Reads, [&](const Access &Read) {
            return Read.isExact() &&
                   !Values.Memory
                        .cellsIn(*Actual.Object, Actual.Low + Read.begin(),
                                 Actual.Low + Read.end())
                        .empty();
          });
    }
    bool IsData =
        Actual.C ? Actual.FromData
                 : Actual.Object && holdsData(*Actual.Object, Values.Memory);
    for (Value *Object : objectsAtRisk(Call, Formal.getArgNo(), Values)) {
      bool IsKnown = !Values.Memory.cellsOf(*Object).empty();
      auto *Slot = dyn_cast<AllocaInst>(Object);
      IsData |= holdsData(*Object, Values.Memory);
      RisksPointer |=
          any_of(Values.Memory.cellsOf(*Object), [&](const Cell &One) {
            return One.Value.FromData && One.Value.C &&
                   pointsToData(*One.Value.C);
          });
      RisksCursor |= (Calls.rolesOf(*Object) & Role::HoldsCursor) &&
                     (IsKnown || !Values.Memory.hasEscaped(*Object));
      // No copy of the callee could be told what lies two pointers away.
      RisksCursor |= Object != Actual.Object &&
                     holdsData(*Object, Values.Memory) &&
                     !Calls.Cursors.fieldsReadBy(Calls.originOf(Call)).empty();
      RisksObject |=
          IsKnown || (Slot && !Values.Memory.hasEscaped(*Slot) &&
                      *Slot->getAllocationSize(Call.getDataLayout()) <=
                          limits::OwnObjectSize);
    }
    GetsData |= IsData;
    UsesData |= IsData &&
                (isDemanded(Formal) ||
                 Gains.pays(Formal, Actual.Object || pointsToData(*Actual.C)));
  }
  bool HasCursor = any_of(Call.args(), [&](Value *Arg) {
    AbstractValue Actual = Values.valueOf(*Arg);
    return Actual.C ||
           (Actual.Object && !Values.Memory.cellsOf(*Actual.Object).empty());
  });
  Roles Does = Calls.rolesOf(Call);
  bool SavesCursor = (Does & Role::Saves) && GetsData &&
                     Calls.sizeOf(Callee) <= limits::SmallHelper;
  if (Around.MovesSaved || SavesCursor ||
      (HasCursor &&
       (RisksCursor || ((Does & Role::Cursor) && (GetsData || AllConstant)))))
    return FrameNeed::Steering;
  // Such as one that packs the options which were parsed.
  if (Around.IsSteered && ReadsKnown && !Call.use_empty() &&
      Calls.sizeOf(Callee) <= limits::SmallHelper)
    return std::max(FrameNeed::Useful, UsesData && RisksPointer
                                           ? FrameNeed::MayMoveCursor
                                           : FrameNeed::None);
  if (UsesData && RisksPointer)
    return FrameNeed::MayMoveCursor;
  if (MeetsDemand && IndexesArray &&
      Calls.sizeOf(Callee) <= limits::CountedSize / 4)
    return FrameNeed::Useful;
  return UsesData && (RisksObject || (AllConstant && !Call.use_empty()))
             ? FrameNeed::Useful
             : FrameNeed::None;
}

} // namespace calltailor
