#include "llvm-passes/specialize/Dispatch.h"

#include "llvm-passes/specialize/Decide.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Copyable.h"
#include "llvm-passes/support/StackFrame.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace calltailor {

std::optional<StringRef> whyNotDispatch(const Function &F) {
  if (F.hasFnAttribute(WasCoroutine))
    return "it is a coroutine";
  if (std::optional<StringRef> Reason = whyNotCopy(F))
    return Reason;
  // Threads with different values would wait at different copies of a barrier.
  for (const Instruction &I : instructions(F))
    if (isConvergent(I) && directCallee(cast<CallBase>(I)) != &F)
      return "it has convergent operations, which threads must reach together";
  // The test would take a frame of its own at each level.
  if (byValueSize(F) > MaxFrameInRecursion &&
      any_of(instructions(F), [&](const Instruction &I) {
        return isRealCall(I) && directCallee(cast<CallBase>(I)) == &F;
      }))
    return "it is recursive, and takes a large object by value";
  return whyNotForward(F);
}

SmallVector<CallInst *>
buildDispatcher(Argument &Arg, ArrayRef<Constant *> Values, bool MustTail) {
  Function &F = *Arg.getParent();
  IRBuilder<> Builder(clearBody(F));
  // The body may have ignored an undefined argument; a branch on it may not.
  Value *Tested = Builder.CreateFreeze(&Arg);
  SmallVector<CallInst *> Calls;
  auto Forward = [&](BasicBlock &Block) {
    Calls.push_back(forwardTo(F, Block));
    if (MustTail)
      Calls.back()->setTailCallKind(CallInst::TCK_MustTail);
  };
  for (Constant *Value : Values) {
    BasicBlock *Listed = BasicBlock::Create(F.getContext(), "listed", &F);
    BasicBlock *Other = BasicBlock::Create(F.getContext(), "other", &F);
    Builder.CreateCondBr(Builder.CreateICmpEQ(Tested, Value), Listed, Other);
    Forward(*Listed);
    Builder.SetInsertPoint(Other);
  }
  Forward(*Builder.GetInsertBlock());
  return Calls;
}

} // namespace calltailor
