#include "llvm-passes/analysis/ComparedFields.h"

#include "common/Limits.h"
#include "llvm-passes/support/Checks.h"
#include "llvm-passes/support/Host.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace calltailor {

/// Among pointers, only the start of constant data is of use.
static bool mayStandForEqual(Constant &C, const DataLayout &Layout) {
  if (isa<ConstantInt>(C))
    return true;
  Pointee At =
      C.getType()->isPointerTy() ? pointeeOf(C, Layout) : Pointee{&C, 0};
  auto *Data = dyn_cast<GlobalVariable>(At.Base);
  return Data && constantContentsOf(*Data) && At.Offset == 0;
}

KnownBytes findComparedFields(CallBase &Call, Value &Pointer) {
  const DataLayout &Layout = Call.getDataLayout();
  Pointee Object = pointeeOf(Pointer, Layout);
  KnownBytes Bytes(limits::OwnObjectSize, Layout, Call.getContext());
  SmallDenseMap<Value *, Constant *> Equal;
  Instruction *End = &Call;
  for (unsigned Blocks = 0; End && Blocks < limits::BlocksAhead; ++Blocks) {
    BasicBlock &Block = *End->getParent();
    for (Instruction &I :
         reverse(make_range(Block.begin(), End->getIterator()))) {
      if (I.mayWriteToMemory() && !isAssumeLikeIntrinsic(&I) && !isCheck(I))
        return Bytes;
      auto *Load = dyn_cast<LoadInst>(&I);
      Constant *Value = Load && Load->isSimple() ? Equal.lookup(Load) : nullptr;
      if (!Value || !mayStandForEqual(*Value, Layout))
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

/// For the pointer in the field at \p Offset, which equals the start of an
/// object of \p Size bytes.
static bool mayGoBackFrom(int64_t Offset, int64_t Size, Argument &Formal,
                          PointerAccessCache &Accesses) {
  const DataLayout &Layout = Formal.getParent()->getDataLayout();
  const PointerAccesses &Uses = Accesses.of(Formal);
  SmallVector<Instruction *> Doubtful(Uses.Escapes), Readers;
  SmallVector<std::pair<LoadInst *, Instruction *>> Proofs;
  for (const Access &Read : Uses.Reads) {
    if (Read.end() <= Offset ||
        Read.begin() >= Offset + Layout.getPointerSize())
      continue;
    Readers.push_back(Read.At);
    if (!Read.Load || !Read.Load->getType()->isPointerTy()) {
      Doubtful.push_back(Read.At);
      continue;
    }
    bool IsHere = Read.At == Read.Load;
    const PointerAccesses &Through = Accesses.of(*Read.Load);
    for (Instruction *Escape : Through.Escapes)
      Doubtful.push_back(IsHere ? Escape : Read.At);
    for (const Access &One :
         concat<const Access>(Through.Reads, Through.Writes))
      if (One.begin() < 0)
        Doubtful.push_back(IsHere ? One.At : Read.At);
      else if (IsHere && Read.isExact() && One.At == One.Load &&
               One.isExact() && One.begin() < Size &&
               One.At->getParent() == Read.At->getParent())
        Proofs.emplace_back(Read.Load, One.At);
  }
  DominatorTree Tree(*Formal.getParent());
  auto Precedes = [&](Instruction *First, ArrayRef<Instruction *> Others) {
    return all_of(Others, [&](Instruction *One) {
      return One == First || Tree.dominates(First, One);
    });
  };
  return !Doubtful.empty() && none_of(Proofs, [&](auto Proof) {
    return Precedes(Proof.first, Readers) && Precedes(Proof.second, Doubtful);
  });
}

void forgetPossibleEnds(KnownBytes &Bytes, Argument &Formal,
                        PointerAccessCache &Accesses) {
  if (!Bytes.hasSymbols())
    return;
  const DataLayout &Layout = Formal.getParent()->getDataLayout();
  for (auto [Offset, Part] : knownPartsOf(*Bytes.toConstant(), Layout))
    if (auto *Data = dyn_cast<GlobalVariable>(getUnderlyingObject(Part));
        Data && mayGoBackFrom(Offset, storeSize(Data->getValueType(), Layout),
                              Formal, Accesses))
      Bytes.forget(Offset, storeSize(Part->getType(), Layout));
}

} // namespace calltailor
