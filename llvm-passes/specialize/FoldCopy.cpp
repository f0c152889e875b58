#include "llvm-passes/specialize/FoldCopy.h"

#include "llvm-passes/analysis/Rounding.h"
#include "llvm-passes/specialize/ConstantObjects.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace calltailor {

void foldLoadsThrough(Argument &Arg, const PointeeFacts &Facts,
                      const ConstantFolder &Folder) {
  Function &F = *Arg.getParent();
  const DataLayout &Layout = F.getDataLayout();
  Constant &Contents = *Facts.Bytes;
  KnownBytes Bytes(Contents, Layout);
  KnownBytes Stored = storablePart(Contents, *F.getParent(), Folder);
  Constant *Object = nullptr;
  // A read at any offset finds its bytes only if the whole object is known.
  bool Whole = Stored.knows(0, Stored.size());
  auto Redirect = [&](Use &Pointer, int64_t Size) {
    Pointee From = pointeeOf(*Pointer, Layout);
    bool Fixed =
        From.Base == &Arg && Size > 0 && Stored.knows(From.Offset, Size);
    if (Facts.IgnoredStores ||
        Pointer->getType()->getPointerAddressSpace() != 0 ||
        !(Fixed || (Whole && pointsInto(*Pointer, Arg))))
      return false;
    IRBuilder<> Builder(cast<Instruction>(Pointer.getUser()));
    if (Fixed) {
      Pointer.set(constantObject(*F.getParent(),
                                 Stored.slice(From.Offset, Size).toConstant()));
      return true;
    }
    Value *Offset = Builder.CreatePtrDiff(Builder.getInt8Ty(), Pointer, &Arg);
    if (!Object)
      Object = constantObject(*F.getParent(), Stored.toConstant());
    Pointer.set(Builder.CreateInBoundsPtrAdd(Object, Offset));
    return true;
  };

  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (auto *Load = dyn_cast<LoadInst>(&I); Load && Load->isSimple()) {
      Pointee From = pointeeOf(*Load->getPointerOperand(), Layout);
      if (Constant *Known =
              From.Base == &Arg &&
                      Facts.holdFor(I.getMetadata(LLVMContext::MD_tbaa), F,
                                    Folder.Client)
                  ? Bytes.read(From.Offset, I.getType())
                  : nullptr) {
        I.replaceAllUsesWith(Known);
        I.eraseFromParent();
      } else if (Redirect(I.getOperandUse(0), 0)) {
        Load->setAlignment(Align(1));
      }
    } else if (auto *Copy = dyn_cast<MemTransferInst>(&I);
               Copy && !Copy->isVolatile()) {
      auto *Length = dyn_cast<ConstantInt>(Copy->getLength());
      if (Redirect(Copy->getRawSourceUse(),
                   Length ? Length->getSExtValue() : 0)) {
        Copy->setSourceAlignment(Align(1));
        Copy->removeParamAttr(1, Attribute::Dereferenceable);
      }
    }
  }
}

/// What an operation that has not folded is computed from, up to the loads. If
/// these became constants, the back end would fold it after all.
static SetVector<Value *> inputsOfRounding(Function &F, KnownMemory &Known) {
  SetVector<Value *> Inputs;
  for (Instruction &I : instructions(F))
    if (rounds(I) && !Known.constantOf(I))
      Inputs.insert(&I);
  for (size_t Next = 0; Next < Inputs.size(); ++Next)
    if (auto *I = dyn_cast<Instruction>(Inputs[Next]); I && !isa<LoadInst>(I))
      Inputs.insert(I->value_op_begin(), I->value_op_end());
  return Inputs;
}

void foldUnoptimized(Function &F, const ArgumentContents &Arguments,
                     const ConstantFolder &Folder) {
  for (bool Changed = true; Changed;) {
    KnownMemory Known(F, Folder, Arguments);
    SetVector<Value *> Kept = hasExcessPrecision(F) ? inputsOfRounding(F, Known)
                                                    : SetVector<Value *>();
    SmallVector<std::pair<Instruction *, Constant *>> Folded;
    for (Instruction &I : instructions(F)) {
      auto *Phi = dyn_cast<PHINode>(&I);
      Value *Same = Phi ? Phi->hasConstantValue() : &I;
      if (Constant *C =
              Same && !Kept.contains(&I) ? Known.constantOf(*Same) : nullptr)
        Folded.emplace_back(&I, C);
    }
    for (auto [I, C] : Folded) {
      I->replaceAllUsesWith(C);
      I->eraseFromParent();
    }
    Changed = !Folded.empty();
    for (BasicBlock &Block : F)
      Changed |= ConstantFoldTerminator(&Block);
    Changed |= EliminateUnreachableBlocks(F);
  }
}

} // namespace calltailor
