#include "llvm-passes/evaluate/AbstractMemory.h"

#include "llvm-passes/analysis/KnownBytes.h"

using namespace llvm;

namespace calltailor {

const AbstractMemory::Contents &AbstractMemory::find(Value &Object) const {
  static const Contents Nothing;
  const Entry *Found = partition_point(
      Objects, [&](const Entry &One) { return One.first < &Object; });
  return Found != Objects.end() && Found->first == &Object ? *Found->second
                                                           : Nothing;
}

AbstractMemory::Contents &AbstractMemory::change(Value &Object) {
  Entry *Found = partition_point(
      Objects, [&](const Entry &One) { return One.first < &Object; });
  if (Found == Objects.end() || Found->first != &Object)
    Found = Objects.insert(Found, {&Object, std::make_shared<Contents>()});
  else if (Found->second.use_count() > 1) {
    *CopiedCells += Found->second->Cells.size();
    Found->second = std::make_shared<Contents>(*Found->second);
  }
  return *Found->second;
}

bool AbstractMemory::hasEscaped(Value &Object) const {
  return find(Object).Escaped;
}

ArrayRef<Cell> AbstractMemory::cellsOf(Value &Object) const {
  return find(Object).Cells;
}

Instruction *AbstractMemory::lastClobber(Value &Object) const {
  return find(Object).LastClobber;
}

static ArrayRef<Cell> overlapping(ArrayRef<Cell> Cells, int64_t Begin,
                                  int64_t End) {
  Cells = {partition_point(Cells,
                           [&](const Cell &One) { return One.end() <= Begin; }),
           Cells.end()};
  return Begin < End ? Cells.take_while(
                           [&](const Cell &One) { return One.Offset < End; })
                     : ArrayRef<Cell>();
}

ArrayRef<Cell> AbstractMemory::cellsIn(Value &Object, int64_t Begin,
                                       int64_t End) const {
  return overlapping(cellsOf(Object), Begin, End);
}

/// The part of a cell within a range, if anything is known of a part.
std::optional<Cell> AbstractMemory::slice(const Cell &Whole, int64_t Begin,
                                          int64_t End) const {
  Cell Part = Whole;
  Part.Offset = std::max(Begin, Whole.Offset);
  Part.Size = std::min(End, Whole.end()) - Part.Offset;
  if (Part.Size == Whole.Size)
    return Whole;
  Constant *C = Whole.Value.C;
  if (Part.Size <= 0 || !C)
    return std::nullopt;
  if (C->isNullValue()) {
    Part.Value.C = Constant::getNullValue(
        ArrayType::get(Type::getInt8Ty(C->getContext()), Part.Size));
    return Part;
  }
  KnownBytes Bytes(Part.Size, *Layout, C->getContext());
  Bytes.write(Whole.Offset - Part.Offset, *C);
  Part.Value.C = Bytes.toConstant();
  return Bytes.hasValues() ? std::optional(Part) : std::nullopt;
}

AbstractValue AbstractMemory::read(Value &Object, int64_t Offset, Type *Ty,
                                   StoreTypes Harmless) const {
  int64_t Size = storeSize(Ty, *Layout);
  KnownBytes Bytes(Size, *Layout, Ty->getContext());
  bool FromData = false;
  for (const Cell &One : cellsIn(Object, Offset, Offset + Size)) {
    if (One.Overwritten & ~Harmless)
      continue;
    const AbstractValue &Held = One.Value;
    if (One.Offset == Offset && One.Size == Size &&
        (Held.C ? Held.C->getType() == Ty
                : Ty->isIntegerTy() || Ty == Held.Object->getType()))
      return Held;
    if (Held.C)
      Bytes.write(One.Offset - Offset, *Held.C);
    FromData |= Held.FromData;
  }
  Constant *C = Bytes.read(0, Ty);
  return C ? AbstractValue::constant(C, FromData) : AbstractValue();
}

/// Removes a range, and with it what is left of an address that it cuts.
void AbstractMemory::cutOut(Value &Object, int64_t Begin, int64_t End) {
  ArrayRef<Cell> Hit = cellsIn(Object, Begin, End);
  if (Hit.empty())
    return;
  Cell First = Hit.front(), Last = Hit.back();
  size_t Index = Hit.begin() - cellsOf(Object).begin(), Count = Hit.size();
  auto &Cells = change(Object).Cells;
  Cell *At = Cells.erase(Cells.begin() + Index, Cells.begin() + Index + Count);
  for (std::optional<Cell> Rest :
       {slice(Last, End, Unbounded), slice(First, -Unbounded, Begin)})
    if (Rest)
      At = Cells.insert(At, *Rest);
  if (First.Offset < Begin)
    escape(First.Value);
  if (Last.end() > End)
    escape(Last.Value);
}

void AbstractMemory::write(Value &Object, const Cell &New) {
  bool IsKnown = New.Value.C || New.Value.Object;
  if (!IsKnown && cellsIn(Object, New.Offset, New.end()).empty())
    return;
  cutOut(Object, New.Offset, New.end());
  Contents &Mine = change(Object);
  if (!IsKnown) {
    Mine.LastClobber = New.Value.Cause;
    return;
  }
  Mine.Cells.insert(
      partition_point(Mine.Cells,
                      [&](const Cell &One) { return One.Offset < New.Offset; }),
      New);
  if (Mine.Escaped)
    escape(New.Value);
}

void AbstractMemory::copy(Value &To, int64_t ToOffset, Value &From,
                          int64_t FromOffset, int64_t Size, Instruction &By) {
  SmallVector<Cell> Parts;
  for (const Cell &One :
       SmallVector<Cell>(cellsIn(From, FromOffset, FromOffset + Size))) {
    std::optional<Cell> Part = slice(One, FromOffset, FromOffset + Size);
    if (Part && !One.Overwritten)
      Parts.push_back(
          {Part->Offset - FromOffset + ToOffset, Part->Size, Part->Value});
    else
      escape(One.Value);
  }
  write(To, {ToOffset, Size, AbstractValue::unknown(&By)});
  for (const Cell &Part : Parts)
    write(To, Part);
}

void AbstractMemory::clobber(Value &Object, int64_t Begin, int64_t End,
                             StoreTypes Type, Instruction &By) {
  for (Cell One : SmallVector<Cell>(cellsIn(Object, Begin, End))) {
    if (One.IsFixed || (One.Overwritten & Type))
      continue;
    std::optional<Cell> Part = slice(One, Begin, End);
    if (Type == AnyStore || !Part) {
      escape(One.Value); // It may still be there.
      cutOut(Object, std::max(Begin, One.Offset), std::min(End, One.end()));
    } else {
      Part->Overwritten |= Type;
      write(Object, *Part);
    }
    change(Object).LastClobber = &By;
  }
}

void AbstractMemory::clobberEscaped(StoreTypes Type, Instruction &By,
                                    bool OnlyArguments) {
  SmallVector<Value *> Hit;
  for (auto &[Object, Held] : Objects)
    if (Held->Escaped && !Held->Cells.empty() &&
        (!OnlyArguments || isa<Argument>(Object)))
      Hit.push_back(Object);
  for (Value *Object : Hit)
    clobber(*Object, -Unbounded, Unbounded, Type, By);
}

// It stays escaped: LLVM may have moved the escape out of the object's life.
void AbstractMemory::clear(Value &Object) {
  if (!hasEscaped(Object))
    erase_if(Objects, [&](const Entry &One) { return One.first == &Object; });
  else if (!cellsOf(Object).empty())
    change(Object).Cells.clear();
}

void AbstractMemory::renew(Instruction &Object) {
  escapeContents(Object, -Unbounded, Unbounded);
  erase_if(Objects, [&](const Entry &One) { return One.first == &Object; });
  auto IsStale = [&](const Cell &One) { return One.Value.Object == &Object; };
  for (size_t Index : seq(Objects.size()))
    if (any_of(Objects[Index].second->Cells, IsStale))
      erase_if(change(*Objects[Index].first).Cells, IsStale);
}

void AbstractMemory::escape(const AbstractValue &Pointer) {
  Value *Object = Pointer.Object;
  if (!Object || hasEscaped(*Object))
    return;
  change(*Object).Escaped = true;
  escapeContents(*Object, -Unbounded, Unbounded);
}

void AbstractMemory::escapeContents(Value &Object, int64_t Begin, int64_t End) {
  SmallVector<AbstractValue> Addresses;
  for (const Cell &One : cellsIn(Object, Begin, End))
    if (One.Value.Object)
      Addresses.push_back(One.Value);
  for (const AbstractValue &Address : Addresses)
    escape(Address);
}

/// The fields in which two structs agree, or null.
static Constant *commonFields(Constant *A, Constant *B) {
  auto *Ty = A && B ? dyn_cast<StructType>(A->getType()) : nullptr;
  if (!Ty || B->getType() != Ty)
    return nullptr;
  SmallVector<Constant *> Common;
  for (auto [Index, Field] : enumerate(Ty->elements()))
    Common.push_back(A->getAggregateElement(Index) ==
                             B->getAggregateElement(Index)
                         ? A->getAggregateElement(Index)
                         : PoisonValue::get(Field));
  Constant *Both = ConstantStruct::get(Ty, Common);
  return isa<UndefValue>(Both) ? nullptr : Both;
}

/// The meet of two values. Those whose address it no longer shows go to \p
/// Lost.
static AbstractValue meetValues(const AbstractValue &A, const AbstractValue &B,
                                SmallVectorImpl<AbstractValue> &Lost) {
  AbstractValue Both = A;
  Both.FromData |= B.FromData;
  Both.Cause = A.Cause ? A.Cause : B.Cause;
  if (A.C != B.C || A.Object != B.Object || A.Fields != B.Fields) {
    Lost.append({A, B});
    AbstractValue Rest = AbstractValue::unknown(Both.Cause);
    Rest.Fields = commonFields(A.C ? A.C : A.Fields, B.C ? B.C : B.Fields);
    Rest.FromData = Rest.Fields && Both.FromData;
    return Rest;
  }
  if (B.Low < A.Low)
    Both.Low = B.Low >= 0 ? 0 : -Unbounded;
  if (B.High > A.High)
    Both.High = B.High <= A.objectSize() ? A.objectSize() : Unbounded;
  return Both;
}

AbstractValue AbstractMemory::meet(const AbstractValue &A,
                                   const AbstractValue &B) {
  SmallVector<AbstractValue, 2> Lost;
  AbstractValue Both = meetValues(A, B, Lost);
  for (const AbstractValue &One : Lost)
    escape(One);
  return Both;
}

bool AbstractMemory::meetCells(Value &Object, const Contents &Theirs,
                               SmallVectorImpl<AbstractValue> &Lost) {
  SmallVector<Cell, 2> Kept;
  bool Changed = false;
  for (const Cell &Mine : cellsOf(Object)) {
    int64_t Agreed = 0;
    for (const Cell &Other :
         overlapping(Theirs.Cells, Mine.Offset, Mine.end())) {
      std::optional<Cell> A = slice(Mine, Other.Offset, Other.end());
      std::optional<Cell> B = slice(Other, Mine.Offset, Mine.end());
      if (!A || !B)
        continue;
      // Constants of two types may have the same bytes.
      if (Constant *Left = A->Value.C, *Right = B->Value.C;
          Left && Right && Left->getType() != Right->getType() &&
          ((Left->isNullValue() && Right->isNullValue()) ||
           KnownBytes(*Left, *Layout).toConstant() ==
               KnownBytes(*Right, *Layout).toConstant()))
        B->Value.C = Left;
      Cell Both{A->Offset, A->Size, meetValues(A->Value, B->Value, Lost),
                A->Overwritten | B->Overwritten, A->IsFixed && B->IsFixed};
      if (!Both.Value.C && !Both.Value.Object)
        continue;
      Changed |= !Both.Value.saysSameAs(A->Value) ||
                 Both.Overwritten != A->Overwritten ||
                 Both.IsFixed != A->IsFixed;
      Agreed += Both.Size;
      Kept.push_back(Both);
    }
    Changed |= Agreed != Mine.Size;
  }
  for (const Cell &One :
       concat<const Cell>(cellsOf(Object), ArrayRef(Theirs.Cells)))
    if (One.Value.Object && overlapping(Kept, One.Offset, One.end()).empty())
      Lost.push_back(One.Value);
  if (Changed) {
    Contents &Mine = change(Object);
    Mine.Cells = std::move(Kept);
    if (!Mine.LastClobber)
      Mine.LastClobber = Theirs.LastClobber;
  }
  return Changed;
}

bool AbstractMemory::meet(const AbstractMemory &Other) {
  SmallVector<Value *> Different;
  for (const Entry &One : Objects)
    if (&Other.find(*One.first) != One.second.get())
      Different.push_back(One.first);
  for (const Entry &One : Other.Objects)
    if (&find(*One.first) != One.second.get() &&
        !std::binary_search(Objects.begin(), Objects.end(), One, less_first()))
      Different.push_back(One.first);
  bool Changed = false;
  SmallVector<AbstractValue> Lost;
  for (Value *Object : Different) {
    Changed |= meetCells(*Object, Other.find(*Object), Lost);
    if (Other.hasEscaped(*Object))
      Lost.push_back(AbstractValue::address(*Object));
  }
  for (const AbstractValue &One : Lost) {
    Changed |= One.Object && !hasEscaped(*One.Object);
    escape(One);
  }
  return Changed;
}

} // namespace calltailor
