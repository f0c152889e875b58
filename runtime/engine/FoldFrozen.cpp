#include "runtime/engine/FoldFrozen.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/Local.h"

#include <deque>

using namespace llvm;

namespace calltailor::jit {

static Constant *fold(Instruction &I, const FrozenImage &Frozen) {
  const DataLayout &Layout = I.getDataLayout();
  if (auto *Load = dyn_cast<LoadInst>(&I); Load && Load->isUnordered())
    if (auto *Pointer = dyn_cast<ConstantExpr>(Load->getPointerOperand()))
      if (auto *Address = dyn_cast_or_null<ConstantInt>(ConstantFoldCastOperand(
              Instruction::PtrToInt, ConstantFoldConstant(Pointer, Layout),
              Type::getInt64Ty(I.getContext()), Layout)))
        return Frozen.read(Address->getZExtValue(), *Load->getType());
  return ConstantFoldInstruction(&I, Layout);
}

void foldFrozenLoads(Function &F, const FrozenImage &Frozen) {
  std::deque<Instruction *> Pending;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block)
      Pending.push_back(&I);
  SmallVector<Instruction *, 0> Folded;
  for (; !Pending.empty(); Pending.pop_front()) {
    Instruction &I = *Pending.front();
    Constant *Value = I.use_empty() ? nullptr : fold(I, Frozen);
    if (!Value)
      continue;
    for (User *One : I.users())
      Pending.push_back(cast<Instruction>(One));
    I.replaceAllUsesWith(ConstantFoldConstant(Value, F.getDataLayout()));
    Folded.push_back(&I);
  }
  for (Instruction *I : Folded)
    if (isInstructionTriviallyDead(I))
      I->eraseFromParent();
}

} // namespace calltailor::jit
