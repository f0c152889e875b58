#include "llvm-passes/analysis/OffsetRange.h"

#include "llvm/Analysis/SimplifyQuery.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"

using namespace llvm;

namespace calltailor {

OffsetRange
OffsetRange::plus(const GEPOperator &Element, const DataLayout &Layout,
                  function_ref<Constant *(Value &)> ConstantOf) const {
  constexpr unsigned Wide = 192; // No sum or product here overflows it.
  constexpr int64_t Extent = limits::AccessExtent;
  unsigned Width = Layout.getIndexTypeSizeInBits(Element.getType());
  APInt Least(Wide, Low, /*isSigned=*/true),
      Most(Wide, High, /*isSigned=*/true);
  for (auto Step = gep_type_begin(Element); Step != gep_type_end(Element);
       ++Step) {
    Value *Index = Step.getOperand();
    if (Constant *Known = ConstantOf ? ConstantOf(*Index) : nullptr)
      Index = Known;
    if (StructType *Struct = Step.getStructTypeOrNull()) {
      TypeSize Offset = Layout.getStructLayout(Struct)->getElementOffset(
          cast<ConstantInt>(Index)->getZExtValue());
      if (Offset.isScalable())
        return {};
      Least += Offset.getFixedValue();
      Most += Offset.getFixedValue();
      continue;
    }
    TypeSize Stride = Step.getSequentialElementStride(Layout);
    if (Stride.isScalable() || Index->getType()->getScalarSizeInBits() > Width)
      return {};
    ConstantRange Values = computeConstantRangeIncludingKnownBits(
        Index, /*ForSigned=*/true, Layout);
    if (Values.isEmptySet())
      return {};
    APInt First = Values.getSignedMin().sext(Wide),
          Last = Values.getSignedMax().sext(Wide);
    if (Element.isInBounds() && Element.hasNoUnsignedWrap() &&
        Last.isNonNegative())
      First = APIntOps::smax(First, APInt(Wide, 0));
    Least += First * Stride.getFixedValue();
    Most += Last * Stride.getFixedValue();
  }
  int64_t Limit = Width > Log2_64(Extent) ? Extent : int64_t(1) << (Width - 1);
  bool NoLow = Low == -Extent || Least.sle(-Limit),
       NoHigh = High == Extent || Most.sge(Limit);
  // Without inbounds, an offset that may be large may also have wrapped around.
  if (Least.sge(Limit) || Most.sle(-Limit) ||
      ((NoLow || NoHigh) && !Element.isInBounds()))
    return {};
  return {NoLow ? -Extent : Least.getSExtValue(),
          NoHigh ? Extent : Most.getSExtValue()};
}

} // namespace calltailor
