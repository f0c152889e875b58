#include "llvm-passes/support/TailCalls.h"

#include "llvm-passes/support/Calls.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace calltailor {

/// The return that \p Block leads to with nothing on the way, or null. \p Value
/// becomes what it returns, as seen from the end of \p Block.
static ReturnInst *returnAfter(BasicBlock &Block, Value *&Value) {
  SmallSetVector<BasicBlock *, 8> Path;
  Path.insert(&Block);
  while (isa<BranchInst>(Path.back()->getTerminator())) {
    BasicBlock *Next = Path.back()->getSingleSuccessor();
    if (!Next || !Path.insert(Next) || any_of(*Next, [](Instruction &I) {
          return !isa<PHINode>(I) && !I.isTerminator() &&
                 !I.isLifetimeStartOrEnd();
        }))
      return nullptr;
  }
  auto *Return = dyn_cast<ReturnInst>(Path.back()->getTerminator());
  Value = Return ? Return->getReturnValue() : nullptr;
  for (size_t Step = Path.size() - 1; Value && Step > 0; --Step)
    Value = Value->DoPHITranslation(Path[Step], Path[Step - 1]);
  return Return;
}

/// Whether \p I, which follows \p Call, could run before it.
static bool canPrecede(Instruction &I, CallBase &Call) {
  if (I.isLifetimeStartOrEnd())
    return true;
  return !isRealCall(I) && !is_contained(I.operands(), &Call) &&
         !I.mayHaveSideEffects() &&
         (!I.mayReadFromMemory() || Call.onlyReadsMemory()) &&
         (isSafeToSpeculativelyExecute(&I) ||
          isGuaranteedToTransferExecutionToSuccessor(&Call));
}

std::optional<TailCall> asTailCall(CallBase &Any) {
  TailCall Tail{dyn_cast<CallInst>(&Any)};
  Value *Returned = nullptr;
  if (!Tail.Call || Any.hasOperandBundles() ||
      !returnAfter(*Any.getParent(), Returned))
    return std::nullopt;
  for (Instruction *I = Any.getNextNode(); !I->isTerminator();
       I = I->getNextNode()) {
    if (I == Returned && is_contained(I->operands(), &Any) && Any.hasOneUse() &&
        I->hasOneUse() && I->isAssociative() && I->isCommutative())
      Tail = {Tail.Call, I, I->getOperand(I->getOperand(0) == &Any)};
    else if (!canPrecede(*I, Any))
      return std::nullopt;
  }
  if (!Tail.Accumulator && Returned != &Any)
    Tail.Other = Returned;
  return Tail;
}

void returnAfterTailCalls(Function &F) {
  for (CallBase *Call : realCallsIn(F)) {
    BasicBlock *Block = Call->getParent();
    BasicBlock *Next = Block->getSingleSuccessor();
    std::optional<TailCall> Tail = asTailCall(*Call);
    if (!Tail || !Call->isTailCall() || Tail->Accumulator || Tail->Other ||
        !Next || isa<ReturnInst>(Next->getTerminator()))
      continue;
    Next->removePredecessor(Block, /*KeepOneInputPHIs=*/true);
    IRBuilder<> Builder(Block->getTerminator());
    Builder.Insert(ReturnInst::Create(
        F.getContext(), F.getReturnType()->isVoidTy() ? nullptr : Call));
    Block->getTerminator()->eraseFromParent();
  }
  removeUnreachableBlocks(F);
}

bool restoreAccumulator(CallBase &Call) {
  auto *I =
      Call.hasOneUser() ? dyn_cast<Instruction>(Call.user_back()) : nullptr;
  Value *Returned = nullptr, *X = nullptr;
  if (!I || !returnAfter(*Call.getParent(), Returned) || Returned != I)
    return false;
  using namespace PatternMatch;
  IRBuilder<> Builder(I);
  auto Result = m_Specific(&Call);
  Type *Ty = I->getType();
  if (isa<FPMathOperator>(I))
    Builder.setFastMathFlags(I->getFastMathFlags());
  Value *Restored = nullptr;
  if (match(I, m_Shl(Result, m_Value(X))) && X != &Call)
    Restored =
        Builder.CreateMul(&Call, Builder.CreateShl(ConstantInt::get(Ty, 1), X));
  else if (match(I, m_Neg(Result)))
    Restored = Builder.CreateMul(&Call, Constant::getAllOnesValue(Ty));
  else if (match(I, m_Sub(Result, m_Value(X))) && X != &Call)
    Restored = Builder.CreateAdd(&Call, Builder.CreateNeg(X));
  else if (match(I, m_FNeg(Result)) && I->hasAllowReassoc())
    Restored = Builder.CreateFMul(&Call, ConstantFP::get(Ty, -1));
  else if (match(I, m_FSub(Result, m_Value(X))) && X != &Call)
    Restored = Builder.CreateFAdd(&Call, Builder.CreateFNeg(X));
  else
    return false;
  I->replaceAllUsesWith(Restored);
  I->eraseFromParent();
  return true;
}

} // namespace calltailor
