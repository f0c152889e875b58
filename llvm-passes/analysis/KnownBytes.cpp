#include "llvm-passes/analysis/KnownBytes.h"

#include "llvm-passes/support/Constants.h"

#include "llvm/Analysis/ConstantFolding.h"

using namespace llvm;

namespace calltailor {

int64_t storeSize(Type *Ty, const DataLayout &Layout) {
  if (!Ty->isSized() || Ty->isScalableTy())
    return 0;
  return static_cast<int64_t>(Layout.getTypeStoreSize(Ty).getFixedValue());
}

unsigned elementCount(Type *Ty, const DataLayout &Layout) {
  if (!isa<ArrayType, FixedVectorType>(Ty))
    return 0;
  Type *Element = Ty->getContainedType(0);
  if (Layout.getTypeSizeInBits(Element) !=
      Layout.getTypeAllocSizeInBits(Element))
    return 0;
  return Ty->isArrayTy() ? Ty->getArrayNumElements()
                         : cast<FixedVectorType>(Ty)->getNumElements();
}

KnownBytes::KnownBytes(Constant &Contents, const DataLayout &Layout)
    : KnownBytes(storeSize(Contents.getType(), Layout), Layout,
                 Contents.getContext()) {
  write(0, Contents);
}

void KnownBytes::set(int64_t Offset, int64_t Size, Cell Value) {
  for (int64_t At = std::max<int64_t>(Offset, 0),
               End = std::min(Offset + Size, size());
       At < End; ++At)
    Cells[At] = Value;
}

void KnownBytes::fill(int64_t Offset, int64_t Size, uint8_t Byte) {
  set(Offset, Size, {State::Byte, Byte});
}

void KnownBytes::leaveUnset(int64_t Offset, int64_t Size) {
  set(Offset, Size, {State::Unset});
}

void KnownBytes::forget(int64_t Offset, int64_t Size) { set(Offset, Size, {}); }

bool KnownBytes::forgetSymbolsIf(function_ref<bool(Constant &)> Test) {
  bool Forgot = false;
  for (int64_t At = 0; At < size(); ++At)
    if (Constant *Whole = Cells[At].Whole; Whole && Cells[At].Byte == 0 &&
                                           stateAt(At) == State::Symbolic &&
                                           Test(*Whole)) {
      forget(At, storeSize(Whole->getType(), *Layout));
      Forgot = true;
    }
  return Forgot;
}

void KnownBytes::write(int64_t Offset, const KnownBytes &Part) {
  for (int64_t At = 0; At < Part.size(); ++At)
    set(Offset + At, 1, Part.Cells[At]);
}

void KnownBytes::writeBits(int64_t Offset, const APInt &Bits) {
  unsigned Size = Bits.getBitWidth() / 8;
  for (unsigned Index = 0; Index < Size; ++Index)
    fill(Offset + (Layout->isBigEndian() ? Size - 1 - Index : Index), 1,
         Bits.extractBitsAsZExtValue(8, 8 * Index));
}

void KnownBytes::write(int64_t Offset, Constant &Value) {
  Type *Ty = Value.getType();
  int64_t Size = storeSize(Ty, *Layout);
  if (Offset >= size() || Offset + Size <= 0)
    return;
  if (isa<PoisonValue>(Value))
    return forget(Offset, Size);
  if (isa<UndefValue>(Value))
    return leaveUnset(Offset, Size);
  if (Value.isNullValue())
    return fill(Offset, Size, 0);

  if (auto *Struct = dyn_cast<StructType>(Ty)) {
    fill(Offset, Size, 0); // Padding, as it is in a global.
    const StructLayout *Fields = Layout->getStructLayout(Struct);
    for (unsigned Index = 0; Index < Struct->getNumElements(); ++Index)
      write(Offset + static_cast<int64_t>(Fields->getElementOffset(Index)),
            *Value.getAggregateElement(Index));
    return;
  }
  if (Ty->isArrayTy() || Ty->isVectorTy()) {
    Type *Element = Ty->getContainedType(0);
    auto Step = static_cast<int64_t>(Layout->getTypeAllocSize(Element));
    bool PackedBits =
        Ty->isVectorTy() && Layout->getTypeSizeInBits(Element) !=
                                Layout->getTypeAllocSizeInBits(Element);
    forget(Offset, Size);
    if (PackedBits || Step == 0)
      return;
    for (int64_t Index = std::max<int64_t>(-Offset / Step, 0);
         Index * Step < Size && Offset + Index * Step < size(); ++Index)
      if (Constant *Part = Value.getAggregateElement(Index))
        write(Offset + Index * Step, *Part);
    return;
  }
  if (!Layout->typeSizeEqualsStoreSize(Ty) || Ty->isPPC_FP128Ty())
    return forget(Offset, Size);
  if (auto *Integer = dyn_cast<ConstantInt>(&Value))
    return writeBits(Offset, Integer->getValue());
  if (auto *Real = dyn_cast<ConstantFP>(&Value))
    return writeBits(Offset, Real->getValueAPF().bitcastToAPInt());
  if (!canMoveToCopy(Value) ||
      Layout->getTypeAllocSize(Ty) != Layout->getTypeStoreSize(Ty) ||
      Size > UINT8_MAX)
    return forget(Offset, Size);
  for (int64_t Index = 0; Index < Size; ++Index)
    set(Offset + Index, 1,
        {State::Symbolic, static_cast<uint8_t>(Index), &Value});
}

/// A part of a symbolic value is unknown once another part was overwritten.
KnownBytes::State KnownBytes::stateAt(int64_t Offset) const {
  const Cell &Here = Cells[Offset];
  if (Here.Is != State::Symbolic)
    return Here.Is;
  int64_t Begin = Offset - Here.Byte;
  int64_t Size = storeSize(Here.Whole->getType(), *Layout);
  if (Begin < 0 || Begin + Size > size())
    return State::Unknown;
  for (int64_t Index = 0; Index < Size; ++Index)
    if (Cells[Begin + Index].Whole != Here.Whole ||
        Cells[Begin + Index].Byte != Index)
      return State::Unknown;
  return State::Symbolic;
}

bool KnownBytes::knows(int64_t Offset, int64_t Size) const {
  if (Offset < 0 || Offset + Size > size())
    return false;
  for (int64_t At = Offset; At < Offset + Size; ++At)
    if (stateAt(At) == State::Unknown)
      return false;
  return true;
}

bool KnownBytes::hasValues() const {
  for (int64_t At = 0; At < size(); ++At)
    if (stateAt(At) == State::Byte || stateAt(At) == State::Symbolic)
      return true;
  return false;
}

Constant *KnownBytes::read(int64_t Offset, Type *Ty) const {
  int64_t Size = storeSize(Ty, *Layout);
  if (Size == 0 || !knows(Offset, Size))
    return nullptr;
  KnownBytes Part(Size, *Layout, *Context);
  for (int64_t At = 0; At < Size; ++At)
    Part.Cells[At] = Cells[Offset + At];
  if (!Part.knows(0, Size) || !Part.hasValues())
    return nullptr;
  Constant *Value = ConstantFoldLoadFromConst(Part.toConstant(), Ty, *Layout);
  return Value && !isa<UndefValue>(Value) ? Value : nullptr;
}

Constant *KnownBytes::toConstant(int64_t Begin, int64_t End) const {
  Type *Ty = ArrayType::get(Type::getInt8Ty(*Context), End - Begin);
  switch (stateAt(Begin)) {
  case State::Unknown:
    return PoisonValue::get(Ty);
  case State::Unset:
    return UndefValue::get(Ty);
  case State::Symbolic:
    return Cells[Begin].Whole;
  case State::Byte:
    break;
  }
  SmallVector<uint8_t> Bytes;
  for (int64_t At = Begin; At < End; ++At)
    Bytes.push_back(Cells[At].Byte);
  return ConstantDataArray::get(*Context, Bytes);
}

Constant *KnownBytes::toConstant() const {
  SmallVector<Constant *> Runs;
  for (int64_t Begin = 0, End = 0; Begin < size(); Begin = End) {
    State Kind = stateAt(Begin);
    if (Kind == State::Symbolic)
      End += storeSize(Cells[Begin].Whole->getType(), *Layout);
    else
      while (End < size() && stateAt(End) == Kind)
        ++End;
    Runs.push_back(toConstant(Begin, End));
  }
  return ConstantStruct::getAnon(*Context, Runs, /*Packed=*/true);
}

} // namespace calltailor
