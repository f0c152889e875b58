#include "llvm-passes/analysis/KnownBytes.h"

#include "llvm-passes/support/Constants.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace calltailor {

int64_t storeSize(Type *Ty, const DataLayout &Layout) {
  if (!Ty->isSized() || Ty->isScalableTy())
    return 0;
  return static_cast<int64_t>(Layout.getTypeStoreSize(Ty).getFixedValue());
}

unsigned elementCount(Type *Ty, const DataLayout &Layout) {
  if (!isa<StructType, ArrayType, FixedVectorType>(Ty) ||
      storeSize(Ty, Layout) == 0)
    return 0;
  if (Ty->isStructTy())
    return Ty->getStructNumElements();
  Type *Element = Ty->getContainedType(0);
  if (Layout.getTypeSizeInBits(Element) !=
      Layout.getTypeAllocSizeInBits(Element))
    return 0;
  return Ty->isArrayTy() ? Ty->getArrayNumElements()
                         : cast<FixedVectorType>(Ty)->getNumElements();
}

int64_t elementOffset(Type *Ty, unsigned Index, const DataLayout &Layout) {
  auto *Struct = dyn_cast<StructType>(Ty);
  return static_cast<int64_t>(
      Struct ? Layout.getStructLayout(Struct)->getElementOffset(Index)
             : Index * Layout.getTypeAllocSize(Ty->getContainedType(0)));
}

SmallVector<std::pair<int64_t, Constant *>>
knownPartsOf(Constant &Bytes, const DataLayout &Layout) {
  SmallVector<std::pair<int64_t, Constant *>> Parts;
  for (unsigned Index : seq(Bytes.getType()->getStructNumElements()))
    if (Constant *Part = Bytes.getAggregateElement(Index);
        !isa<UndefValue>(Part))
      Parts.emplace_back(elementOffset(Bytes.getType(), Index, Layout), Part);
  return Parts;
}

KnownBytes::KnownBytes(Constant &Contents, const DataLayout &Layout)
    : KnownBytes(storeSize(Contents.getType(), Layout), Layout,
                 Contents.getContext()) {
  write(0, Contents);
}

iterator_range<KnownBytes::RunMap::const_iterator>
KnownBytes::overlapping(int64_t Offset, int64_t Size) const {
  if (Size <= 0)
    return {Runs.end(), Runs.end()};
  auto First = Runs.lower_bound(Offset);
  if (First != Runs.begin() &&
      std::prev(First)->first + std::prev(First)->second.Size > Offset)
    --First;
  return {First, Runs.lower_bound(Offset + Size)};
}

void KnownBytes::addPart(int64_t Offset, const Run &Whole, int64_t Begin,
                         int64_t End) {
  Begin = std::max({Begin, Offset, int64_t(0)});
  int64_t Size = std::min({End, Offset + Whole.Size, Total}) - Begin;
  // Nothing is known about a part of a symbolic value.
  if (Size <= 0 || (Whole.Is == State::Symbolic && Size != Whole.Size))
    return;
  Runs.emplace(Begin, Run{Size, Whole.Is,
                          Whole.Is == State::Data
                              ? Whole.Bytes.substr(Begin - Offset, Size)
                              : Whole.Bytes,
                          Whole.Whole});
}

void KnownBytes::forget(int64_t Offset, int64_t Size) {
  auto Hit = overlapping(Offset, Size);
  if (Hit.empty())
    return;
  auto First = *Hit.begin();
  auto Last = *std::prev(Hit.end());
  Runs.erase(Hit.begin(), Hit.end());
  addPart(First.first, First.second, 0, Offset);
  addPart(Last.first, Last.second, Offset + Size, Total);
}

void KnownBytes::set(int64_t Offset, const Run &New) {
  forget(Offset, New.Size);
  addPart(Offset, New, 0, Total);
}

void KnownBytes::fill(int64_t Offset, int64_t Size, uint8_t Byte) {
  set(Offset, {Size, State::Filled, {static_cast<char>(Byte)}});
}

void KnownBytes::leaveUnset(int64_t Offset, int64_t Size) {
  set(Offset, {Size, State::Unset});
}

void KnownBytes::forgetSymbolsIf(function_ref<bool(Constant &)> Test) {
  for (auto &[Offset, Part] : make_early_inc_range(Runs))
    if (Part.Whole && Test(*Part.Whole))
      Runs.erase(Offset);
}

bool KnownBytes::forgetBlanksOver(int64_t Length) {
  size_t Before = Runs.size();
  for (auto &[Offset, Part] : make_early_inc_range(Runs))
    if (Part.Size > Length &&
        (Part.Is == State::Unset || Part.Is == State::Filled))
      Runs.erase(Offset);
  return Runs.size() != Before;
}

void KnownBytes::write(int64_t Offset, const KnownBytes &Part) {
  forget(Offset, Part.size());
  for (const auto &[At, One] : Part.overlapping(-Offset, Total))
    addPart(Offset + At, One, 0, Total);
}

KnownBytes KnownBytes::slice(int64_t Offset, int64_t Size) const {
  KnownBytes Part(Size, *Layout, *Context);
  Part.write(-Offset, *this);
  return Part;
}

void KnownBytes::writeBits(int64_t Offset, const APInt &Bits) {
  std::string Bytes;
  for (unsigned Index : seq(Bits.getBitWidth() / 8))
    Bytes += static_cast<char>(Bits.extractBitsAsZExtValue(8, 8 * Index));
  if (Layout->isBigEndian())
    std::reverse(Bytes.begin(), Bytes.end());
  set(Offset, {static_cast<int64_t>(Bytes.size()), State::Data, Bytes});
}

void KnownBytes::writeElements(int64_t Offset, Constant &Value) {
  Type *Ty = Value.getType();
  int64_t Size = storeSize(Ty, *Layout);
  if (auto *Text = dyn_cast<ConstantDataSequential>(&Value);
      Text && Text->getElementByteSize() == 1) {
    StringRef Inside = Text->getRawDataValues().slice(
        std::max<int64_t>(-Offset, 0), Total - Offset);
    return set(
        std::max<int64_t>(Offset, 0),
        {static_cast<int64_t>(Inside.size()), State::Data, Inside.str()});
  }
  unsigned First = 0, Count = elementCount(Ty, *Layout);
  if (auto *Struct = dyn_cast<StructType>(Ty)) {
    fill(Offset, Size, 0); // Padding, as it is in a global.
    if (Offset < 0)
      First =
          Layout->getStructLayout(Struct)->getElementContainingOffset(-Offset);
  } else {
    forget(Offset, Size);
    Count = Ty->isArrayTy() ? Ty->getArrayNumElements() : Count;
    First = std::max<int64_t>(-Offset / elementOffset(Ty, 1, *Layout), 0);
  }
  for (unsigned Index = First;
       Index < Count && Offset + elementOffset(Ty, Index, *Layout) < Total;
       ++Index)
    if (Constant *Part = Value.getAggregateElement(Index))
      write(Offset + elementOffset(Ty, Index, *Layout), *Part);
}

void KnownBytes::write(int64_t Offset, Constant &Value) {
  Type *Ty = Value.getType();
  int64_t Size = storeSize(Ty, *Layout);
  if (Size == 0 || Offset >= Total || Offset + Size <= 0)
    return;
  if (isa<PoisonValue>(Value))
    return forget(Offset, Size);
  if (isa<UndefValue>(Value))
    return leaveUnset(Offset, Size);
  if (Value.isNullValue())
    return fill(Offset, Size, 0);
  if (Ty->isAggregateType() || Ty->isVectorTy())
    return writeElements(Offset, Value);
  if (!Layout->typeSizeEqualsStoreSize(Ty) || Ty->isPPC_FP128Ty())
    return forget(Offset, Size);
  if (auto *Integer = dyn_cast<ConstantInt>(&Value))
    return writeBits(Offset, Integer->getValue());
  if (auto *Real = dyn_cast<ConstantFP>(&Value))
    return writeBits(Offset, Real->getValueAPF().bitcastToAPInt());
  if (!canMoveToCopy(Value) ||
      Layout->getTypeAllocSize(Ty) != Layout->getTypeStoreSize(Ty))
    return forget(Offset, Size);
  set(Offset, {Size, State::Symbolic, {}, &Value});
}

bool KnownBytes::knows(int64_t Offset, int64_t Size) const {
  int64_t Reached = Offset;
  for (const auto &[At, Part] : overlapping(Offset, Size))
    if (At <= Reached)
      Reached = At + Part.Size;
  return Reached >= Offset + Size;
}

bool KnownBytes::hasValues() const {
  return any_of(make_second_range(Runs),
                [](const Run &Part) { return Part.Is != State::Unset; });
}

bool KnownBytes::hasSymbols() const {
  return any_of(make_second_range(Runs),
                [](const Run &Part) { return Part.Whole != nullptr; });
}

Constant *KnownBytes::read(int64_t Offset, Type *Ty) const {
  KnownBytes Part = slice(Offset, storeSize(Ty, *Layout));
  if (!Part.hasValues())
    return nullptr;
  if (Ty->isAggregateType()) { // LLVM reads only those that have this type.
    SmallVector<Constant *> Elements;
    for (unsigned Index : seq(elementCount(Ty, *Layout)))
      Elements.push_back(
          Part.read(elementOffset(Ty, Index, *Layout),
                    GetElementPtrInst::getTypeAtIndex(Ty, Index)));
    if (Elements.empty() || is_contained(Elements, nullptr))
      return nullptr;
    return Ty->isStructTy()
               ? ConstantStruct::get(cast<StructType>(Ty), Elements)
               : ConstantArray::get(cast<ArrayType>(Ty), Elements);
  }
  Constant *Value =
      Part.knows(0, Part.size())
          ? ConstantFoldLoadFromConst(Part.toConstant(), Ty, *Layout)
          : nullptr;
  return Value && !isa<UndefValue>(Value) ? Value : nullptr;
}

Constant *KnownBytes::toConstant() const {
  SmallVector<Constant *> Parts;
  auto Bytes = [&](int64_t Count) {
    return ArrayType::get(Type::getInt8Ty(*Context), Count);
  };
  int64_t Reached = 0;
  for (auto Next = Runs.begin(); Next != Runs.end();) {
    auto &[Begin, First] = *Next;
    if (Begin > Reached)
      Parts.push_back(PoisonValue::get(Bytes(Begin - Reached)));
    Reached = Begin;
    if (First.Whole) {
      Parts.push_back(First.Whole);
      Reached += (Next++)->second.Size;
      continue;
    }
    std::string Data;
    for (;
         Next != Runs.end() && Next->first == Reached && !Next->second.Whole &&
         (Next->second.Is == State::Unset) == (First.Is == State::Unset);
         Reached += (Next++)->second.Size)
      Data += Next->second.Is == State::Filled
                  ? std::string(Next->second.Size, Next->second.Bytes.front())
                  : Next->second.Bytes;
    Parts.push_back(
        First.Is == State::Unset
            ? UndefValue::get(Bytes(Reached - Begin))
            : ConstantDataArray::getString(*Context, Data, /*AddNull=*/false));
  }
  if (Reached < Total)
    Parts.push_back(PoisonValue::get(Bytes(Total - Reached)));
  return ConstantStruct::getAnon(*Context, Parts, /*Packed=*/true);
}

} // namespace calltailor
