#include "llvm-passes/launch/HostHelpers.h"

#include "common/Compat.h"

using namespace llvm;

namespace calltailor {

bool hasWeakReferences(const Module &M) {
  return !compat::tripleOf(M).isOSWindows();
}

GlobalVariable &countOf(GlobalValue &Handle, const Twine &Suffix,
                        int64_t Initial) {
  Module &M = *Handle.getParent();
  if (GlobalVariable *Earlier =
          M.getNamedGlobal((Handle.getName() + Suffix).str()))
    return *Earlier;
  IntegerType *Word = Type::getInt64Ty(M.getContext());
  auto *Count = new GlobalVariable(
      M, Word, /*isConstant=*/false,
      Handle.hasLocalLinkage() ? GlobalValue::InternalLinkage
                               : GlobalValue::WeakODRLinkage,
      ConstantInt::getSigned(Word, Initial), Handle.getName() + Suffix);
  Count->setAlignment(Align(8));
  Count->setVisibility(Handle.getVisibility());
  if (!Handle.hasLocalLinkage() && compat::tripleOf(M).supportsCOMDAT())
    Count->setComdat(M.getOrInsertComdat(Count->getName()));
  return *Count;
}

GlobalVariable &settingsOf(GlobalValue &Handle) {
  return countOf(Handle, ".tailored.settings", 0);
}

Value *readCount(IRBuilderBase &Builder, Value &Count) {
  LoadInst *Load = Builder.CreateLoad(Builder.getInt64Ty(), &Count);
  Load->setAtomic(AtomicOrdering::Acquire);
  return Load;
}

void addToCount(IRBuilderBase &Builder, Value &Count, Value *Amount) {
  Builder.CreateAtomicRMW(AtomicRMWInst::Add, &Count, Amount, Align(8),
                          AtomicOrdering::AcquireRelease);
}

BasicBlock *addBlock(Function &F) {
  return BasicBlock::Create(F.getContext(), "", &F);
}

Function &addHelper(GlobalValue &Handle, StringRef Job, FunctionType *Type) {
  Function *F = Function::createWithDefaultAttr(
      Type, GlobalValue::InternalLinkage, 0,
      Handle.getName() + ".tailored." + Job, Handle.getParent());
  addBlock(*F);
  return *F;
}

void require(IRBuilderBase &Builder, Value *Condition, BasicBlock *Otherwise) {
  BasicBlock *Then = addBlock(*Otherwise->getParent());
  Builder.CreateCondBr(Condition, Then, Otherwise);
  Builder.SetInsertPoint(Then);
}

} // namespace calltailor
