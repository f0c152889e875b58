#include "runtime/engine/TurnAway.h"

#include "llvm-passes/support/Calls.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace calltailor::jit {

void turnAwayIf(Function &Copy, uint64_t Other,
                function_ref<Value *(IRBuilderBase &)> Condition) {
  BasicBlock &Start = Copy.getEntryBlock();
  for (Instruction &I : make_early_inc_range(drop_begin(Start)))
    if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Slot->isStaticAlloca())
      Slot->moveBefore(Start, Start.begin());
  IRBuilder<> Builder(&Start, Start.getFirstNonPHIOrDbgOrAlloca());
  Value *Leaves = Condition(Builder);
  Instruction *End = SplitBlockAndInsertIfThen(
      Leaves, Builder.GetInsertPoint(), /*Unreachable=*/true,
      MDBuilder(Copy.getContext()).createUnlikelyBranchWeights());

  Builder.SetInsertPoint(End);
  CallInst *Call = Builder.CreateCall(
      Copy.getFunctionType(),
      Builder.CreateIntToPtr(Builder.getInt64(Other), Builder.getPtrTy()),
      SmallVector<Value *>(make_pointer_range(Copy.args())));
  Call->setCallingConv(Copy.getCallingConv());
  Call->setAttributes(
      Copy.getAttributes().removeFnAttributes(Copy.getContext()));
  if (hasMustTailCall(Copy))
    Call->setTailCallKind(CallInst::TCK_MustTail);
  else
    Call->setTailCall(!Call->hasByValArgument());
  Builder.CreateRet(Call->getType()->isVoidTy() ? nullptr : Call);
  End->eraseFromParent();
}

} // namespace calltailor::jit
