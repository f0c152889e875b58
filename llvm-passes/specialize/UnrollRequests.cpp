#include "llvm-passes/specialize/UnrollRequests.h"

#include "llvm-passes/analysis/Demand.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace calltailor {

static bool endsByDemand(const Loop &One) {
  SmallVector<BasicBlock *> Exiting;
  One.getExitingBlocks(Exiting);
  SmallSetVector<Value *, 16> Sources;
  for (BasicBlock *Block : Exiting)
    Sources.insert(Block->getTerminator());
  for (size_t Next = 0; Next < Sources.size(); ++Next)
    if (auto *Arg = dyn_cast<Argument>(Sources[Next]); Arg && isDemanded(*Arg))
      return true;
    else if (auto *I = dyn_cast<Instruction>(Sources[Next]))
      Sources.insert(I->value_op_begin(), I->value_op_end());
  return false;
}

void dropUnrollRequests(Function &General) {
  const SmallVector<StringRef, 2> Requests{"llvm.loop.unroll.enable",
                                           "llvm.loop.unroll.full"};
  LoopInfo Loops{DominatorTree(General)};
  for (Loop *One : Loops.getLoopsInPreorder())
    if (any_of(
            Requests,
            [&](StringRef Name) { return findOptionMDForLoop(One, Name); }) &&
        endsByDemand(*One))
      One->setLoopID(makePostTransformationMetadata(
          General.getContext(), One->getLoopID(), Requests, {}));
}

} // namespace calltailor
