#include "llvm-passes/evaluate/HiddenBranches.h"

#include "common/Limits.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace calltailor {

/// For an instruction that picks out one bit: its value if that bit is set.
static ConstantInt *onlyNonZeroValue(const Instruction &I) {
  auto *Right = isa<BinaryOperator>(I) && I.getType()->isIntegerTy()
                    ? dyn_cast<ConstantInt>(I.getOperand(1))
                    : nullptr;
  if (!Right || Right->getBitWidth() == 1)
    return nullptr;
  if (I.getOpcode() == Instruction::And && Right->getValue().isPowerOf2())
    return Right;
  if (!Instruction::isShift(I.getOpcode()) ||
      I.getOpcode() == Instruction::Shl ||
      !Right->equalsInt(Right->getBitWidth() - 1))
    return nullptr;
  return ConstantInt::getSigned(Right->getIntegerType(),
                                I.getOpcode() == Instruction::LShr ? 1 : -1);
}

bool mayHideBranch(const Instruction &I) {
  return onlyNonZeroValue(I) || (isa<ZExtInst, SExtInst, SelectInst>(I) &&
                                 I.getOperand(0)->getType()->isIntegerTy(1) &&
                                 !I.getType()->isIntegerTy(1));
}

/// Whether \p Cursor is sure to be read through or branched on next, so that it
/// cannot be undefined. Unlike programUndefinedIfPoison, this follows phis.
static bool mustBeDefined(const Instruction &Cursor) {
  SmallPtrSet<const Value *, 8> Derived{&Cursor};
  const BasicBlock *From = nullptr, *Block = Cursor.getParent();
  SmallPtrSet<const BasicBlock *, limits::BlocksAhead> Seen;
  for (;
       Block && Seen.size() < limits::BlocksAhead && Seen.insert(Block).second;
       From = std::exchange(Block, Block->getSingleSuccessor()))
    for (const Instruction &I : make_range(
             From ? Block->begin() : Cursor.getIterator(), Block->end())) {
      if (mustTriggerUB(&I, Derived))
        return true;
      if (!isGuaranteedToTransferExecutionToSuccessor(&I))
        return false;
      const auto *Phi = dyn_cast<PHINode>(&I);
      if (Phi ? Derived.contains(Phi->getIncomingValueForBlock(From))
              : any_of(I.operands(), [&](const Use &U) {
                  return Derived.contains(U) && propagatesPoison(U);
                }))
        Derived.insert(&I);
    }
  return false;
}

void exposeBranch(Instruction &I) {
  IRBuilder<> Builder(&I);
  Value *Condition = I.getOperand(0);
  Value *IfTrue = onlyNonZeroValue(I);
  Value *IfFalse = Constant::getNullValue(I.getType());
  if (IfTrue) {
    Condition = Builder.CreateIsNotNull(Builder.Insert(I.clone()));
  } else if (auto *Select = dyn_cast<SelectInst>(&I)) {
    IfTrue = Select->getTrueValue();
    IfFalse = Select->getFalseValue();
  } else {
    IfTrue =
        Builder.CreateIntCast(Builder.getTrue(), I.getType(), isa<SExtInst>(I));
  }
  // Each freeze makes InstCombine walk up the dominator tree, which in a long
  // program takes quadratic time.
  if (!mustBeDefined(I))
    Condition = Builder.CreateFreeze(Condition);
  BasicBlock *Head = I.getParent();
  Instruction *Then = SplitBlockAndInsertIfThen(
      Condition, I.getIterator(), /*Unreachable=*/false,
      isa<SelectInst>(I) ? I.getMetadata(LLVMContext::MD_prof) : nullptr);
  PHINode *Phi = PHINode::Create(I.getType(), 2, "", I.getParent()->begin());
  Phi->addIncoming(IfTrue, Then->getParent());
  Phi->addIncoming(IfFalse, Head);
  I.replaceAllUsesWith(Phi);
}

} // namespace calltailor
