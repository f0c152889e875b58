#include "llvm-passes/support/Outline.h"

#include "llvm-passes/support/Demote.h"
#include "llvm-passes/support/StackFrame.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace calltailor {

/// Leads each edge into \p Region through one new block, and returns that.
static BasicBlock &addHeader(const SetVector<BasicBlock *> &Region) {
  Function &F = *Region.front()->getParent();
  SmallVector<AllocaInst *> Variables =
      demoteToStack(to_vector(make_pointer_range(F)), {});
  IRBuilder<> Builder(BasicBlock::Create(F.getContext(), "", &F));
  BasicBlock &Header = *Builder.GetInsertBlock();
  PHINode *Wanted = Builder.CreatePHI(Builder.getInt32Ty(), 0);
  SwitchInst *Choice = nullptr;
  for (BasicBlock *Entry : Region) {
    SmallSetVector<BasicBlock *, 4> Outside(pred_begin(Entry), pred_end(Entry));
    Outside.set_subtract(Region);
    if (Outside.empty())
      continue;
    BasicBlock *Edge = BasicBlock::Create(F.getContext(), "", &F);
    BranchInst::Create(&Header, Edge);
    for (BasicBlock *From : Outside)
      From->getTerminator()->replaceSuccessorWith(Entry, Edge);
    ConstantInt *Number = Builder.getInt32(Wanted->getNumIncomingValues());
    Wanted->addIncoming(Number, Edge);
    if (Choice)
      Choice->addCase(Number, Entry);
    else
      Choice = Builder.CreateSwitch(Wanted, Entry);
  }
  DominatorTree Dominators(F);
  PromoteMemToReg(Variables, Dominators);
  return Header;
}

Function *outlineBlocks(ArrayRef<BasicBlock *> Blocks, const Twine &Name) {
  Function &F = *Blocks.front()->getParent();
  if (any_of(Blocks, std::mem_fn(&BasicBlock::isEHPad)) ||
      any_of(instructions(F), [](Instruction &I) {
        auto *Local = dyn_cast<AllocaInst>(&I);
        return (Local && !Local->isStaticAlloca()) || isa<CallBrInst>(I) ||
               I.getType()->isTokenTy();
      }))
    return nullptr;
  // CodeExtractor would move markers and objects as if the region ran once, and
  // as a whole.
  SmallSetVector<Value *, 8> Objects;
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      for (Value *Operand : I.operands())
        if (Operand->getType()->isPointerTy())
          Objects.insert(getUnderlyingObject(Operand, /*MaxLookup=*/0));
  for (Value *Object : make_filter_range(Objects, IsaPred<AllocaInst>))
    dropLifetimeMarkers(*Object);
  for (BasicBlock *Block : Blocks)
    if (isa<ReturnInst>(Block->getTerminator()))
      Block->splitBasicBlock(Block->getTerminator());
  SmallVector<BasicBlock *> Region{
      &addHeader(SetVector<BasicBlock *>(Blocks.begin(), Blocks.end()))};
  append_range(Region, Blocks);
  DominatorTree Dominators(F);
  Function *Part = CodeExtractor(Region, &Dominators)
                       .extractCodeRegion(CodeExtractorAnalysisCache(F));
  if (Part)
    Part->setName(Name);
  return Part;
}

} // namespace calltailor
