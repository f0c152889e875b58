#include "llvm-passes/evaluate/Slots.h"

#include "common/Compat.h"
#include "common/Limits.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Operator.h"

#include <numeric>

using namespace llvm;

namespace calltailor {

std::pair<Value *, int64_t> splitOffset(Value &Pointer,
                                        const DataLayout &Layout) {
  Value *Base = &Pointer;
  int64_t Sum = 0;
  for (unsigned Depth = 0; Depth < limits::ValueDepth; ++Depth) {
    auto *Element = dyn_cast<GEPOperator>(Base);
    APInt Offset(Layout.getIndexTypeSizeInBits(Pointer.getType()), 0);
    if (!Element || Element->getType()->isVectorTy() ||
        !Element->accumulateConstantOffset(Layout, Offset) ||
        !Offset.abs().ult(limits::AccessExtent))
      break;
    Sum += Offset.getSExtValue();
    Base = Element->getPointerOperand();
  }
  return {Base, Sum};
}

/// The size of the elements that \p Base steps over, or 0.
static int64_t strideOf(Value &Base, const DataLayout &Layout) {
  int64_t Stride = 0;
  if (auto *Element = dyn_cast<GEPOperator>(&Base)) {
    unsigned Width = Layout.getIndexTypeSizeInBits(Base.getType());
    compat::VariableOffsets Scales;
    APInt Fixed(Width, 0);
    if (Element->collectOffset(Layout, Width, Scales, Fixed))
      for (auto &[Index, Scale] : Scales)
        Stride =
            std::gcd<int64_t>(Stride, Scale.abs().getLimitedValue(INT_MAX));
    return Stride;
  }
  SmallSetVector<Value *, 8> Web;
  Web.insert(&Base);
  for (size_t Next = 0; Next < Web.size() && Next < limits::SourceSearch;
       ++Next)
    if (auto *Phi = dyn_cast<PHINode>(Web[Next]))
      for (Value *Incoming : Phi->incoming_values()) {
        auto [Before, Step] = splitOffset(*Incoming, Layout);
        if (!isa<PHINode>(Before))
          continue;
        Web.insert(Before);
        Stride = std::gcd(Stride, Step);
      }
  return Stride;
}

bool namesField(const MDNode *Tag) {
  return Tag && Tag->getNumOperands() > 2 &&
         Tag->getOperand(0) != Tag->getOperand(1);
}

SlotAccess slotOf(Instruction &LoadOrStore) {
  const DataLayout &Layout = LoadOrStore.getDataLayout();
  Type *Ty = getLoadStoreType(&LoadOrStore);
  auto [Base, Offset] =
      splitOffset(*getLoadStorePointerOperand(&LoadOrStore), Layout);
  int64_t InStruct = Offset;
  MDNode *Tag = LoadOrStore.getMetadata(LLVMContext::MD_tbaa);
  int64_t Stride = strideOf(*Base, Layout);
  if (namesField(Tag))
    InStruct =
        mdconst::extract<ConstantInt>(Tag->getOperand(2))->getSExtValue();
  else if (Stride > 1)
    InStruct = (Offset % Stride + Stride) % Stride;
  return {Base, Offset - InStruct, {Ty, InStruct}, Stride > 0};
}

} // namespace calltailor
