#include "llvm-passes/specialize/PackedFields.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace calltailor {

static void findFields(Value &Packed, int64_t Offset, KnownBytes &Bytes,
                       const DataLayout &Layout) {
  Type *Ty = Packed.getType();
  if (auto *C = dyn_cast<Constant>(&Packed)) {
    if (!isa<UndefValue>(C))
      Bytes.write(Offset, *C);
  } else if (Ty->isIntegerTy() && Layout.typeSizeEqualsStoreSize(Ty)) {
    KnownBits Bits = computeKnownBits(&Packed, Layout);
    unsigned Size = Bits.getBitWidth() / 8;
    for (unsigned Index : seq(Size))
      if (KnownBits Byte = Bits.extractBits(8, 8 * Index); Byte.isConstant())
        Bytes.fill(Offset + (Layout.isBigEndian() ? Size - 1 - Index : Index),
                   1, Byte.getConstant().getZExtValue());
  } else if (unsigned Count = elementCount(Ty, Layout)) {
    int64_t Step = storeSize(Ty->getContainedType(0), Layout);
    for (unsigned Index : seq(Count))
      if (Value *Part = Ty->isArrayTy() ? FindInsertedValue(&Packed, Index)
                                        : findScalarElement(&Packed, Index))
        findFields(*Part, Offset + Index * Step, Bytes, Layout);
  }
}

KnownBytes findFields(Value &Packed, const DataLayout &Layout) {
  KnownBytes Bytes(storeSize(Packed.getType(), Layout), Layout,
                   Packed.getContext());
  findFields(Packed, 0, Bytes, Layout);
  return Bytes;
}

/// \p Packed with the bytes that \p Bytes knows put in as constants.
static Value *withFields(IRBuilder<> &Builder, Value *Packed,
                         const KnownBytes &Bytes, int64_t Offset) {
  const DataLayout &Layout = Builder.GetInsertBlock()->getDataLayout();
  Type *Ty = Packed->getType();
  if (Constant *Whole = Bytes.read(Offset, Ty))
    return Whole;
  if (Ty->isIntegerTy() && Layout.typeSizeEqualsStoreSize(Ty)) {
    unsigned Size = Ty->getIntegerBitWidth() / 8;
    APInt Unknown = APInt::getAllOnes(8 * Size), Known(8 * Size, 0);
    for (unsigned Index : seq(Size))
      if (auto *Byte = dyn_cast_or_null<ConstantInt>(
              Bytes.read(Offset + Index, Builder.getInt8Ty()))) {
        unsigned Bit = 8 * (Layout.isBigEndian() ? Size - 1 - Index : Index);
        Unknown.insertBits(APInt(8, 0), Bit);
        Known.insertBits(Byte->getValue(), Bit);
      }
    return Builder.CreateOr(Builder.CreateAnd(Packed, Unknown), Known);
  }
  for (unsigned Index : seq(elementCount(Ty, Layout))) {
    int64_t At = Offset + Index * storeSize(Ty->getContainedType(0), Layout);
    Value *Part = withFields(Builder,
                             Ty->isArrayTy()
                                 ? Builder.CreateExtractValue(Packed, Index)
                                 : Builder.CreateExtractElement(Packed, Index),
                             Bytes, At);
    Packed = Ty->isArrayTy() ? Builder.CreateInsertValue(Packed, Part, Index)
                             : Builder.CreateInsertElement(Packed, Part, Index);
  }
  return Packed;
}

void fillInFields(Argument &Arg, const KnownBytes &Bytes) {
  Function &F = *Arg.getParent();
  IRBuilder<> Builder(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  SmallVector<Use *> Uses(make_pointer_range(Arg.uses()));
  Value *Filled = withFields(Builder, &Arg, Bytes, 0);
  for (Use *U : Uses)
    if (!isa<AllocaInst>(U->getUser()))
      U->set(Filled);
}

} // namespace calltailor
