#include "llvm-passes/support/StackFrame.h"

#include "common/Compat.h"
#include "common/Limits.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral HiddenLength = "array length";

uint64_t byValueSize(const Function &F) {
  uint64_t Size = 0;
  for (const Argument &Arg : F.args())
    Size += Arg.getPassPointeeByValueCopySize(F.getDataLayout());
  return Size;
}

uint64_t frameSize(const Function &F) {
  const DataLayout &Layout = F.getDataLayout();
  uint64_t Size = byValueSize(F);
  for (const Instruction &I : instructions(F))
    if (const auto *Slot = dyn_cast<AllocaInst>(&I)) {
      if (!Slot->isStaticAlloca())
        return UINT32_MAX;
      Size += Slot->getAllocationSize(Layout)->getKnownMinValue();
    }
  return std::min<uint64_t>(Size, UINT32_MAX);
}

static bool isIntrinsic(const Instruction &I, Intrinsic::ID ID) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && Call->getIntrinsicID() == ID;
}

/// The length behind the assembly that hides it, or null.
static Value *hiddenLengthOf(AllocaInst &Slot) {
  return operandOfIdentity(*Slot.getArraySize(), HiddenLength);
}

void hideArrayLengths(Function &F) {
  // These targets need the constant, having little or no dynamic stack.
  Triple Target = compat::tripleOf(*F.getParent());
  if (compat::isGPU(*F.getParent()) || Target.isSPIR() || Target.isSPIRV() ||
      Target.isBPF() || none_of(instructions(F), [](const Instruction &I) {
        return isIntrinsic(I, Intrinsic::stackrestore);
      }))
    return;
  bool Saved = false;
  for (Instruction &I : instructions(F)) {
    Saved |= isIntrinsic(I, Intrinsic::stacksave) || I.isTerminator();
    auto *Slot = dyn_cast<AllocaInst>(&I);
    if (!Saved || !Slot || Slot->isUsedWithInAlloca() || hiddenLengthOf(*Slot))
      continue;
    IRBuilder<> Builder(Slot);
    Type *Size = F.getDataLayout().getIndexType(Slot->getType());
    Slot->setOperand(
        0, createIdentity(
               Builder, *Builder.CreateZExtOrTrunc(Slot->getArraySize(), Size),
               HiddenLength));
  }
}

bool revealSmallArrayLengths(Function &F) {
  SmallVector<AllocaInst *> Slots;
  uint64_t Bytes = 0;
  for (Instruction &I : instructions(F)) {
    auto *Slot = dyn_cast<AllocaInst>(&I);
    auto *Length =
        Slot ? dyn_cast_or_null<ConstantInt>(hiddenLengthOf(*Slot)) : nullptr;
    if (!Length)
      continue;
    Slots.push_back(Slot);
    Bytes = SaturatingMultiplyAdd<uint64_t>(
        Length->getLimitedValue(),
        F.getDataLayout()
            .getTypeAllocSize(Slot->getAllocatedType())
            .getKnownMinValue(),
        Bytes);
  }
  if (Slots.empty() || Bytes > (F.doesNotRecurse() || realCallsIn(F).empty()
                                    ? limits::RevealedArrays
                                    : limits::FrameInRecursion))
    return false;
  for (AllocaInst *Slot : Slots) {
    auto *Hidden = cast<Instruction>(Slot->getArraySize());
    Slot->setOperand(0, hiddenLengthOf(*Slot));
    if (Hidden->use_empty())
      Hidden->eraseFromParent();
  }
  return true;
}

bool isInRecursion(const Function &F) {
  return F.hasFnAttribute(InlineConstants::MaxInlineStackSizeAttributeName);
}

void limitFramesInRecursions(Module &M, uint64_t Bytes) {
  CallGraph Graph(M);
  for (auto Group = scc_begin(&Graph); !Group.isAtEnd(); ++Group)
    if (Group.hasCycle())
      for (CallGraphNode *Node : *Group)
        if (Function *F = Node->getFunction();
            F && !F->hasFnAttribute(
                     InlineConstants::MaxInlineStackSizeAttributeName))
          F->addFnAttr(InlineConstants::MaxInlineStackSizeAttributeName,
                       std::to_string(Bytes));
}

void dropLifetimeMarkers(Value &Object) {
  for (User *U : make_early_inc_range(Object.users()))
    if (cast<Instruction>(U)->isLifetimeStartOrEnd())
      cast<Instruction>(U)->eraseFromParent();
}

} // namespace calltailor
