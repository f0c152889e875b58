#include "llvm-passes/specialize/PackedFields.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace calltailor {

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
    Value *Part = withFields(Builder,
                             Ty->isVectorTy()
                                 ? Builder.CreateExtractElement(Packed, Index)
                                 : Builder.CreateExtractValue(Packed, Index),
                             Bytes, Offset + elementOffset(Ty, Index, Layout));
    Packed = Ty->isVectorTy() ? Builder.CreateInsertElement(Packed, Part, Index)
                              : Builder.CreateInsertValue(Packed, Part, Index);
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
