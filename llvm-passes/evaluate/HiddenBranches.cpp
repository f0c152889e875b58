#include "llvm-passes/evaluate/HiddenBranches.h"

#include "common/Limits.h"

#include "llvm/Analysis/ValueTracking.h"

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

std::pair<Value *, Value *> armsOf(Instruction &I) {
  if (auto *Select = dyn_cast<SelectInst>(&I))
    return {Select->getTrueValue(), Select->getFalseValue()};
  Value *IfTrue = onlyNonZeroValue(I);
  return {IfTrue
              ? IfTrue
              : ConstantInt::getSigned(I.getType(), isa<SExtInst>(I) ? -1 : 1),
          Constant::getNullValue(I.getType())};
}

Value *hiddenConditionOf(Instruction &Copy, IRBuilderBase &Builder) {
  return isa<BinaryOperator>(Copy) ? Builder.CreateIsNotNull(&Copy)
                                   : Copy.getOperand(0);
}

/// Whether \p Holds for one of the instructions that are sure to run after \p
/// Start. It also gets the block before theirs, for the phis.
static bool
mustReach(const Instruction &Start,
          function_ref<bool(const Instruction &, const BasicBlock *)> Holds) {
  const BasicBlock *From = nullptr, *Block = Start.getParent();
  SmallPtrSet<const BasicBlock *, limits::BlocksAhead> Seen;
  for (;
       Block && Seen.size() < limits::BlocksAhead && Seen.insert(Block).second;
       From = std::exchange(Block, Block->getSingleSuccessor()))
    for (const Instruction &I :
         make_range(From ? Block->begin() : std::next(Start.getIterator()),
                    Block->end())) {
      if (Holds(I, From))
        return true;
      if (!isGuaranteedToTransferExecutionToSuccessor(&I))
        return false;
    }
  return false;
}

// Unlike programUndefinedIfPoison, this follows phis.
bool mustBeDefined(const Instruction &Cursor) {
  SmallPtrSet<const Value *, 8> Derived{&Cursor};
  return mustReach(Cursor, [&](const Instruction &I, const BasicBlock *From) {
    const auto *Phi = dyn_cast<PHINode>(&I);
    if (Phi ? Derived.contains(Phi->getIncomingValueForBlock(From))
            : any_of(I.operands(), [&](const Use &U) {
                return Derived.contains(U) && propagatesPoison(U);
              }))
      Derived.insert(&I);
    return mustTriggerUB(&I, Derived);
  });
}

bool mustBeInside(Instruction &Pointer) {
  SmallPtrSet<const Value *, 8> Same{&Pointer};
  auto IsAtLeast = [&](const Value &V, int64_t Least) {
    const DataLayout &Layout = Pointer.getDataLayout();
    if (V.getType() != Pointer.getType())
      return false;
    APInt Offset(Layout.getIndexTypeSizeInBits(V.getType()), 0);
    return Same.contains(
               V.stripAndAccumulateInBoundsConstantOffsets(Layout, Offset)) &&
           Offset.sge(Least);
  };
  return mustReach(Pointer, [&](const Instruction &I, const BasicBlock *From) {
    if (const auto *Phi = dyn_cast<PHINode>(&I);
        Phi && IsAtLeast(*Phi->getIncomingValueForBlock(From), 0))
      Same.insert(Phi);
    return isa<LoadInst, StoreInst>(I) &&
           IsAtLeast(*I.getOperand(0), isa<StoreInst>(I));
  });
}

} // namespace calltailor
