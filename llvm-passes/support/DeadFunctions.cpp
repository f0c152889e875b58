#include "llvm-passes/support/DeadFunctions.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace calltailor {

bool isKeepAliveUse(const User &U) {
  return isa<ConstantStruct>(U) && all_of(U.users(), [](const User *Holder) {
           const auto *Variable = dyn_cast<GlobalVariable>(Holder);
           return Variable && Variable->getSection() == "llvm.metadata";
         });
}

static SmallVector<Function *> referencedBy(Function &F) {
  SmallVector<Function *> Found;
  for (Instruction &I : instructions(F))
    for (Value *Operand : I.operands())
      if (auto *Other = dyn_cast<Function>(Operand))
        Found.push_back(Other);
  return Found;
}

void eraseUnused(ArrayRef<Function *> Seeds) {
  SetVector<Function *> Candidates;
  auto Consider = [&](Function *F) {
    F->removeDeadConstantUsers(); // They would put it in the symbol table.
    if (!F->isDeclaration() && F->isDiscardableIfUnused())
      Candidates.insert(F);
  };
  for_each(Seeds, Consider);
  for (size_t Next = 0; Next < Candidates.size(); ++Next)
    for_each(referencedBy(*Candidates[Next]), Consider);

  SmallVector<Function *> Live;
  SmallPtrSet<Function *, 16> Dead(Candidates.begin(), Candidates.end());
  auto Revive = [&](Function *F) {
    if (Dead.erase(F))
      Live.push_back(F);
  };
  auto IsCandidate = [&](User *U) {
    auto *I = dyn_cast<Instruction>(U);
    return I && Candidates.contains(I->getFunction());
  };
  for (Function *F : Candidates) {
    // The linker takes a comdat whole, so its members stay together.
    bool InGroup = F->hasComdat() && F->getComdat()->getUsers().size() > 1;
    if (InGroup || !all_of(F->users(), IsCandidate))
      Revive(F);
  }
  while (!Live.empty())
    for_each(referencedBy(*Live.pop_back_val()), Revive);

  for (Function *F : Candidates)
    if (Dead.contains(F))
      F->dropAllReferences();
  for (Function *F : Candidates)
    if (Dead.contains(F))
      F->eraseFromParent();
}

} // namespace calltailor
