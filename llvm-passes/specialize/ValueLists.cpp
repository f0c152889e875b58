#include "llvm-passes/specialize/ValueLists.h"

#include "common/IRMarks.h"
#include "common/Limits.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Copyable.h"
#include "llvm-passes/support/StackFrame.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace calltailor {

MaybeRefusal whyNotTestLists(const Function &F) {
  if (F.hasFnAttribute(marks::Coroutine))
    return Reason::Coroutine;
  if (MaybeRefusal Why = whyNotCopy(F))
    return Why;
  // Threads with different values would wait at different copies of a barrier.
  for (const Instruction &I : instructions(F))
    if (isConvergent(I) && directCallee(cast<CallBase>(I)) != &F)
      return Refusal(Reason::Convergent, I);
  // The test would take a frame of its own at each level.
  if (byValueSize(F) > limits::FrameInRecursion &&
      any_of(instructions(F), [&](const Instruction &I) {
        return isRealCall(I) && directCallee(cast<CallBase>(I)) == &F;
      }))
    return Reason::RecursiveByValue;
  return whyNotForward(F);
}

bool hasFailedTest(Value &Actual, const Argument &Formal,
                   const Specialization &Caller) {
  auto *Arg = dyn_cast<Argument>(&Actual);
  SmallVector<Constant *> List = marks::valueList(Formal);
  if (!Arg || List.empty())
    return false;
  unsigned Position = Caller.originalPositions()[Arg->getArgNo()];
  const ArgumentFact *Fact = Caller.Known.find(Position);
  if (!Fact || Fact->Is != ArgumentFact::Kind::Unlisted)
    return false;
  SmallVector<Constant *> Tested =
      marks::valueList(*Caller.Set->Source->getArg(Position));
  return all_of(List, [&](Constant *C) { return is_contained(Tested, C); });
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
