#include "llvm-passes/analysis/ComparedFields.h"

#include "common/Limits.h"
#include "llvm-passes/analysis/PointerAccesses.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace calltailor {

/// Among pointers, only the start of constant data is of use.
static bool mayStandForEqual(Constant &C, const DataLayout &Layout,
                             Host &Client) {
  if (isa<ConstantInt>(C))
    return true;
  Pointee At =
      C.getType()->isPointerTy() ? pointeeOf(C, Layout) : Pointee{&C, 0};
  auto *Data = dyn_cast<GlobalVariable>(At.Base);
  return Data && Client.readConstantMemory(*Data) && At.Offset == 0;
}

KnownBytes findComparedFields(CallBase &Call, Value &Pointer, Host &Client) {
  const DataLayout &Layout = Call.getDataLayout();
  Pointee Object = pointeeOf(Pointer, Layout);
  KnownBytes Bytes(limits::OwnObjectSize, Layout, Call.getContext());
  SmallDenseMap<Value *, Constant *> Equal;
  Instruction *End = &Call;
  for (unsigned Blocks = 0; End && Blocks < limits::BlocksAhead; ++Blocks) {
    BasicBlock &Block = *End->getParent();
    for (Instruction &I :
         reverse(make_range(Block.begin(), End->getIterator()))) {
      if (I.mayWriteToMemory() && !isAssumeLikeIntrinsic(&I))
        return Bytes;
      auto *Load = dyn_cast<LoadInst>(&I);
      Constant *Value = Load && Load->isSimple() ? Equal.lookup(Load) : nullptr;
      if (!Value || !mayStandForEqual(*Value, Layout, Client))
        continue;
      if (Pointee Field = pointeeOf(*Load->getPointerOperand(), Layout);
          Field.Base == Object.Base)
        Bytes.write(Field.Offset - Object.Offset, *Value);
    }
    BasicBlock *Before = Block.getSinglePredecessor();
    auto *Branch =
        Before ? dyn_cast<BranchInst>(Before->getTerminator()) : nullptr;
    auto *Test = Branch && Branch->isConditional()
                     ? dyn_cast<ICmpInst>(Branch->getCondition())
                     : nullptr;
    if (Test && Test->isEquality() &&
        Test->isTrueWhenEqual() == (Branch->getSuccessor(0) == &Block))
      Equal[Test->getOperand(0)] = dyn_cast<Constant>(Test->getOperand(1));
    End = Branch;
  }
  return Bytes;
}

} // namespace calltailor
