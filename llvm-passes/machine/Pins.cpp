#include "llvm-passes/machine/Pins.h"

#include "common/JitSite.h"
#include "llvm-passes/evaluate/Fallback.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace calltailor {

std::optional<Pin> Pin::at(Instruction &I) {
  return guardOf(I) == Guard::Never ? std::optional(Pin{cast<CallInst>(&I)})
                                    : std::nullopt;
}

Pin Pin::create(Instruction &Before, Kind Is, Value &Cursor,
                ArrayRef<Value *> Companions) {
  IRBuilder<> Builder(&Before);
  SmallVector<Value *> Operands{Builder.getInt32(Is), &Cursor};
  append_range(Operands, Companions);
  return {createGuard(Builder, Guard::Never, Operands)};
}

Pin::Kind Pin::kind() const {
  return static_cast<Kind>(
      cast<ConstantInt>(Call->getArgOperand(1))->getZExtValue());
}

Value *Pin::index() const {
  return Call->arg_size() > 3 &&
                 Call->getArgOperand(3)->getType()->isIntegerTy()
             ? Call->getArgOperand(3)
             : nullptr;
}

SmallVector<Value *> Pin::companions() const {
  return SmallVector<Value *>(drop_begin(Call->args(), index() ? 4 : 3));
}

SmallVector<Pin, 0> pinsOf(Function &F) {
  SmallVector<Pin, 0> All;
  for (Instruction &I : instructions(F))
    if (std::optional<Pin> One = Pin::at(I))
      All.push_back(*One);
  return All;
}

void removePins(Function &F) {
  for (Pin One : pinsOf(F))
    One.Call->eraseFromParent();
}

Value *readSlot(IRBuilderBase &Builder, Value &Slots, Value &Cursor) {
  Value *Index = Builder.CreateLShr(
      Builder.CreateMul(Builder.CreateFreeze(Builder.CreatePtrToInt(
                            &Cursor, Builder.getInt32Ty())),
                        Builder.getInt32(jit::WordMixer)),
      32 - jit::MachineSlotBits);
  // On x86 a volatile load keeps its order as an acquiring one does.
  return Builder.CreateAlignedLoad(
      Builder.getPtrTy(),
      Builder.CreateGEP(Builder.getPtrTy(), &Slots,
                        Builder.CreateZExt(Index, Builder.getInt64Ty())),
      Align(8), /*isVolatile=*/true);
}

Value *readSlotOr(IRBuilderBase &Builder, Value &Slots, Value &Cursor,
                  Value &Miss) {
  Value *Found = readSlot(Builder, Slots, Cursor);
  return Builder.CreateSelect(Builder.CreateIsNotNull(Found), Found, &Miss);
}

void jumpTo(IRBuilderBase &Builder, Value &Code, ArrayRef<Value *> Arguments) {
  Function &F = *Builder.GetInsertBlock()->getParent();
  CallInst *Call = createCall(Builder, {F.getFunctionType(), &Code}, Arguments);
  Call->setCallingConv(F.getCallingConv());
  Call->setTailCallKind(CallInst::TCK_MustTail);
  Builder.CreateRet(Call->getType()->isVoidTy() ? nullptr : Call);
}

} // namespace calltailor
