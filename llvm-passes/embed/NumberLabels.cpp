#include "llvm-passes/embed/NumberLabels.h"

#include "common/JitSite.h"
#include "llvm-passes/support/LabelTables.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace calltailor {

/// Assembly could jump there by itself.
static bool reachesAssembly(Value &Label) {
  return any_of(Label.users(), [](User *One) {
    auto *Call = dyn_cast<CallBase>(One);
    return (Call && Call->isInlineAsm()) ||
           (isa<ConstantExpr>(One) && reachesAssembly(*One));
  });
}

void numberLabels(Function &F) {
  SmallVector<IndirectBrInst *> Jumps;
  SmallVector<BlockAddress *> Labels;
  for (BasicBlock &Block : F) {
    if (auto *Jump = dyn_cast<IndirectBrInst>(Block.getTerminator()))
      Jumps.push_back(Jump);
    if (BlockAddress *Label = BlockAddress::lookup(&Block))
      Labels.push_back(Label);
  }
  if (Jumps.empty() || Labels.empty() || !F.isDefinitionExact() ||
      jumpsOnlyByTables(F) ||
      any_of(Labels, [](BlockAddress *One) { return reachesAssembly(*One); }))
    return;

  IRBuilder<> Builder(F.getContext());
  // Neither its start nor its end is a label, so those are no other object's.
  auto *Ty = ArrayType::get(Builder.getInt8Ty(), Labels.size() + 1);
  auto *Array = new GlobalVariable(
      *F.getParent(), Ty, /*isConstant=*/true, GlobalValue::InternalLinkage,
      Constant::getNullValue(Ty), jit::LabelsPrefix + F.getName());
  DenseMap<BasicBlock *, uint64_t> Numbers;
  for (BlockAddress *Label : Labels) {
    uint64_t Number = Numbers.size() + 1;
    Numbers[Label->getBasicBlock()] = Number;
    Label->replaceAllUsesWith(
        Builder.CreateConstInBoundsGEP1_64(Builder.getInt8Ty(), Array, Number));
    Label->destroyConstant();
  }
  BasicBlock *Nowhere = BasicBlock::Create(F.getContext(), "", &F);
  IRBuilder<>(Nowhere).CreateUnreachable();
  for (IndirectBrInst *Jump : Jumps) {
    Builder.SetInsertPoint(Jump);
    Type *Word = Builder.getInt64Ty();
    SwitchInst *Choice = Builder.CreateSwitch(
        Builder.CreateSub(Builder.CreatePtrToInt(Jump->getAddress(), Word),
                          Builder.CreatePtrToInt(Array, Word)),
        Nowhere);
    SmallPtrSet<BasicBlock *, 32> Seen;
    for (BasicBlock *To : Jump->successors())
      if (Numbers.contains(To) && Seen.insert(To).second)
        Choice->addCase(Builder.getInt64(Numbers.at(To)), To);
      else
        To->removePredecessor(Jump->getParent(), /*KeepOneInputPHIs=*/true);
    Jump->eraseFromParent();
  }
}

} // namespace calltailor
