#include "llvm-passes/evaluate/Liveness.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace calltailor {

SmallPtrSet<BasicBlock *, 32> blocksLiveInto(Value &V) {
  auto *I = dyn_cast<Instruction>(&V);
  SmallPtrSet<BasicBlock *, 32> Live;
  SmallVector<BasicBlock *> Pending;
  for (Use &U : V.uses()) {
    auto *Phi = dyn_cast<PHINode>(U.getUser());
    Pending.push_back(Phi ? Phi->getIncomingBlock(U)
                          : cast<Instruction>(U.getUser())->getParent());
  }
  while (!Pending.empty())
    if (BasicBlock *Block = Pending.pop_back_val();
        (!I || Block != I->getParent()) && Live.insert(Block).second)
      append_range(Pending, predecessors(Block));
  return Live;
}

} // namespace calltailor
