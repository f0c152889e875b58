#include "llvm-passes/evaluate/BindingTimes.h"

#include "common/Limits.h"
#include "llvm-passes/evaluate/HiddenBranches.h"
#include "llvm-passes/support/CheckedAccesses.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

void BindingTimes::noteLoad(Instruction &Load, const Field &From) {
  if (Noted.insert({&Load, From.Object, From.Offset}).second)
    Loads[&Load].push_back(From);
}

void BindingTimes::noteStore(Instruction &Store, const Field &To,
                             std::optional<Field> From) {
  if (Noted.insert({&Store, To.Object, To.Offset}).second)
    Writes[To.Object].push_back({&Store, To, From});
}

void BindingTimes::noteLength(Instruction &Distance) {
  auto *Begin = dyn_cast<PtrToIntInst>(Distance.getOperand(1));
  auto *Phi = Begin && isa<BinaryOperator>(Distance)
                  ? dyn_cast<PHINode>(Begin->getPointerOperand())
                  : nullptr;
  if (Phi && none_of(Phi->blocks(), [&](BasicBlock *From) {
        return From == Phi->getParent();
      }))
    for (Value *Part : std::array<Value *, 3>{&Distance, Begin, Phi})
      Lengths.insert(Part);
}

/// The offset under which the escape of an object counts as one of its fields.
constexpr int64_t EscapeField = -1;

void BindingTimes::noteEscapeOnOnePath(Value &Object) {
  if (HalfEscaped.size() < limits::HalfEscapedObjects)
    HalfEscaped.insert(&Object);
}

bool BindingTimes::banSplits() {
  bool Any = false;
  for (Value *Length : Lengths)
    Any |= Banned.insert({Length, 0}).second;
  for (Value *Object : HalfEscaped)
    Any |= Banned.insert({Object, EscapeField}).second;
  return Any;
}

/// Walks back from each choice to the reads of constant data behind it.
void BindingTimes::findDispatches() {
  SetVector<Value *> Behind = Choices;
  DenseSet<Variable> SeenFields;
  for (size_t Next = 0; Next < Behind.size(); ++Next) {
    auto *I = dyn_cast<Instruction>(Behind[Next]);
    if (!I || !Folded.contains(I))
      continue;
    if (Reads.contains(I)) {
      Dispatches.insert(I);
      continue;
    }
    Behind.insert(I->value_op_begin(), I->value_op_end());
    for (SmallVector<Field, 1> Pending = Loads.lookup(I); !Pending.empty();) {
      Field Bytes = Pending.pop_back_val();
      if (!SeenFields.insert({Bytes.Object, Bytes.Offset}).second)
        continue;
      for (const Write &One : Writes[Bytes.Object])
        if (One.To.overlaps(Bytes) && One.From)
          Pending.push_back({One.From->Object,
                             One.From->Offset + Bytes.Offset - One.To.Offset,
                             Bytes.Size});
        else if (One.To.overlaps(Bytes) && isa<StoreInst>(One.At))
          Behind.insert(One.At->getOperand(0));
        else if (One.To.overlaps(Bytes) && Reads.contains(One.At))
          Dispatches.insert(One.At);
    }
  }
}

bool BindingTimes::steersBy(const Use &Operand) const {
  auto *I = cast<Instruction>(Operand.getUser());
  if (Dispatches.contains(I) || SteeringStores.contains(I))
    return true;
  if (isa<CallBase>(I) && Targets.contains(Operand.get()))
    return true;
  // Such a condition is treated as a branch, and what it tests as data.
  if (!steers(*I) || (mayHideBranch(*I) && Operand.getOperandNo() == 0 &&
                      Operand->getType()->isIntegerTy(1)))
    return false;
  if (isa<CallBase>(I))
    return Reads.contains(I) || addressHiddenBy(*I) ||
           (isa<IntrinsicInst>(I) && !I->mayReadOrWriteMemory());
  return true;
}

void BindingTimes::addSteering(Value &V) {
  if (isa<Instruction>(V) && !isa<AllocaInst>(V))
    Steering.insert(&V);
}

void BindingTimes::addField(const Field &Bytes, Type *Ty, Instruction &Reader) {
  Variable Name{Bytes.Object, Bytes.Offset};
  if (isBanned(Name))
    return;
  auto [Entry, IsNew] = Fields.insert({Name, {Bytes, Ty, {}}});
  Entry->second.Readers.insert(&Reader);
  if (!IsNew)
    return;
  for (const Write &One : Writes.lookup(Bytes.Object)) {
    if (!One.To.overlaps(Bytes))
      continue;
    SteeringStores.insert(One.At);
    for (Value *Operand : One.At->operands())
      addSteering(*Operand);
    if (One.From)
      addField({One.From->Object,
                One.From->Offset + Bytes.Offset - One.To.Offset, Bytes.Size},
               Ty, *One.At);
  }
}

bool BindingTimes::update() {
  SetVector<Value *> OldValues = std::exchange(Steering, {});
  MapVector<Variable, SteeringField> OldFields = std::exchange(Fields, {});
  SteeringStores.clear();
  findDispatches();
  for (Instruction *Read : Dispatches)
    for (Value *Operand : Read->operands())
      addSteering(*Operand);
  for (Value *Target : Targets)
    addSteering(*Target);
  for (size_t Next = 0; Next < Steering.size(); ++Next) {
    auto &I = *cast<Instruction>(Steering[Next]);
    for (Use &Operand : I.operands())
      if (steersBy(Operand))
        addSteering(*Operand);
    if (steers(I))
      for (const Field &From : Loads.lookup(&I))
        addField(From, I.getType(), I);
  }
  for (Value *Object : HalfEscaped)
    for (auto &[Load, Sources] : Loads)
      if (any_of(Sources,
                 [&](const Field &One) { return One.Object == Object; }))
        addField({Object, EscapeField, 0}, nullptr, *Load);
  return std::exchange(LengthsSeen, Lengths.size()) < Lengths.size() ||
         any_of(
             Steering, [&](Value *V) { return !OldValues.contains(V); }) ||
         any_of(
             Fields,
             [&](auto &One) {
               auto *Old = OldFields.find(One.first);
               return Old == OldFields.end() ||
                      Old->second.Readers.size() < One.second.Readers.size();
             });
}

bool BindingTimes::holdsSteering(Value &Object) const {
  return any_of(Fields, [&](auto &One) {
    return One.first.first == &Object && One.second.Ty;
  });
}

} // namespace calltailor
