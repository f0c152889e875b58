#include "llvm-passes/support/Demote.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace calltailor {

SmallVector<AllocaInst *> demoteToStack(ArrayRef<BasicBlock *> Blocks,
                                        ArrayRef<BasicBlock *> Successors) {
  SmallVector<Instruction *> Crossing;
  SmallVector<PHINode *> Phis;
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      if (!isa<AllocaInst>(I) && any_of(I.users(), [&](User *One) {
            return isa<PHINode>(One) ||
                   cast<Instruction>(One)->getParent() != Block;
          }))
        Crossing.push_back(&I);
  for (BasicBlock *Block : concat<BasicBlock *const>(Blocks, Successors))
    append_range(Phis, make_pointer_range(Block->phis()));
  SmallVector<AllocaInst *> Variables;
  for (Instruction *I : Crossing) {
    // Its store needs a block that gets no new edge and has no phi.
    if (auto *Invoke = dyn_cast<InvokeInst>(I))
      SplitBlockPredecessors(Invoke->getNormalDest(), Invoke->getParent(), "");
    Variables.push_back(DemoteRegToStack(*I));
  }
  for (PHINode *Phi : Phis)
    Variables.push_back(DemotePHIToStack(Phi));
  erase(Variables, nullptr);
  return Variables;
}

} // namespace calltailor
