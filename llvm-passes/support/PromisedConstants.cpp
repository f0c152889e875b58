#include "llvm-passes/support/PromisedConstants.h"

#include "common/IRMarks.h"
#include "llvm-passes/support/Remarks.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/MemoryLocation.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

static bool isPromised(const GlobalVariable &Variable) {
  return Variable.hasAttribute(marks::ReadOnly);
}

static GlobalVariable *promisedTargetOf(Instruction &I) {
  const Value *Target = nullptr;
  if (auto *Fill = dyn_cast<MemIntrinsic>(&I))
    Target = Fill->getRawDest();
  else if (isa<StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(I))
    Target = MemoryLocation::get(&I).Ptr;
  auto *Variable = Target ? dyn_cast<GlobalVariable>(getUnderlyingObject(
                                const_cast<Value *>(Target)))
                          : nullptr;
  return Variable && isPromised(*Variable) ? Variable : nullptr;
}

void pinForbiddenWrites(Function &F) {
  for (Instruction &I : make_filter_range(instructions(F), promisedTargetOf))
    if (auto *Store = dyn_cast<StoreInst>(&I))
      Store->setVolatile(true);
    else if (auto *Fill = dyn_cast<MemIntrinsic>(&I))
      Fill->setVolatile(ConstantInt::getTrue(F.getContext()));
}

SmallVector<Function *> makePromisedConstant(Module &M) {
  SetVector<User *> Users;
  for (GlobalVariable &Variable : M.globals()) {
    if (!isPromised(Variable) || Variable.isConstant())
      continue;
    if (Variable.hasCommonLinkage()) // No such symbol can be read-only.
      Variable.setLinkage(GlobalValue::WeakAnyLinkage);
    Variable.setConstant(true);
    Users.insert(Variable.user_begin(), Variable.user_end());
  }
  SetVector<Function *> Readers;
  for (size_t Next = 0; Next < Users.size(); ++Next)
    if (auto *I = dyn_cast<Instruction>(Users[Next]))
      Readers.insert(I->getFunction());
    else if (isa<ConstantExpr>(Users[Next]))
      Users.insert(Users[Next]->user_begin(), Users[Next]->user_end());
  for (Function *F : Readers)
    pinForbiddenWrites(*F);
  return SmallVector<Function *>(Readers.getArrayRef());
}

void reportForbiddenWrites(Module &M) {
  if (none_of(M.globals(), isPromised))
    return;
  for (Function &F : M) {
    SmallPtrSet<GlobalVariable *, 2> Said;
    for (Instruction &I : instructions(F))
      if (GlobalVariable *Variable = promisedTargetOf(I);
          Variable && Said.insert(Variable).second)
        Reporter::error(
            I, quotedName(F) + " writes to " + quotedName(*Variable) +
                   ", which " +
                   Variable->getAttribute(marks::ReadOnly).getValueAsString() +
                   " makes constant");
  }
}

} // namespace calltailor
