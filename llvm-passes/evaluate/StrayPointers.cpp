#include "llvm-passes/evaluate/StrayPointers.h"

#include "llvm-passes/analysis/KnownBytes.h"
#include "llvm-passes/evaluate/Slots.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace calltailor {

/// Whether \p Pointer lies among bytes that are read before it or right
/// after it, or at their end.
static bool isRead(Instruction &Pointer, const DominatorTree &Dominators) {
  const DataLayout &Layout = Pointer.getDataLayout();
  auto IsCertain = [&](LoadInst &Load) {
    return Dominators.dominates(&Load, &Pointer) ||
           (Load.getParent() == Pointer.getParent() &&
            isGuaranteedToTransferExecutionToSuccessor(Pointer.getIterator(),
                                                       Load.getIterator()));
  };
  auto ReadsUpTo = [&](Value &Base, int64_t Offset) {
    return !isa<Constant>(Base) && Offset >= 0 &&
           any_of(Base.users(), [&](User *One) {
             auto *Load = dyn_cast<LoadInst>(One);
             return Load && Offset <= storeSize(Load->getType(), Layout) &&
                    IsCertain(*Load);
           });
  };
  auto [Base, Offset] = splitOffset(Pointer, Layout);
  return ReadsUpTo(Pointer, 0) || ReadsUpTo(*Base, Offset);
}

bool mayStray(Instruction &Pointer, const DominatorTree &Dominators) {
  SmallSetVector<Instruction *, 8> Sources;
  Sources.insert(&Pointer);
  for (size_t Next = 0; Next < Sources.size(); ++Next) {
    Instruction &One = *Sources[Next];
    auto *Step = dyn_cast<GetElementPtrInst>(&One);
    if (isa<LoadInst>(One) || (Step && Step->isInBounds()) ||
        isRead(One, Dominators))
      continue;
    if (!isa<PHINode, SelectInst, FreezeInst>(One) && !isRealCall(One))
      return true;
    for (Value *From : One.operand_values())
      if (isa<Instruction>(From) && From->getType()->isPointerTy())
        Sources.insert(cast<Instruction>(From));
  }
  return false;
}

} // namespace calltailor
