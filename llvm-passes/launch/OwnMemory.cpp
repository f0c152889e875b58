#include "llvm-passes/launch/OwnMemory.h"

#include "llvm-passes/support/Calls.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace calltailor {

/// Other code finds a variable by its name, or by walking its section.
bool isPrivate(const GlobalVariable &Global) {
  return Global.hasLocalLinkage() &&
         (!Global.hasSection() || Global.getSection() == "llvm.metadata");
}

/// Whether only private variables lead to it, and one at least.
static bool isBehindPrivate(Value &Pointer) {
  SetVector<const Value *> Sources;
  auto Add = [&](const Value *V) {
    SmallVector<const Value *> Objects;
    getUnderlyingObjects(V, Objects, nullptr, /*MaxLookup=*/0);
    Sources.insert(Objects.begin(), Objects.end());
  };
  Add(&Pointer);
  for (size_t Next = 0; Next < Sources.size(); ++Next) {
    Value &V = *const_cast<Value *>(Sources[Next]);
    auto *Formal = dyn_cast<Argument>(&V);
    auto *Call = dyn_cast<CallBase>(&V);
    Function *Callee = Call ? directCallee(*Call) : nullptr;
    if (auto *Slot = dyn_cast<AllocaInst>(&V)) {
      for (User *By : Slot->users())
        if (isa<StoreInst>(By) && By->getOperand(0)->getType()->isPointerTy() &&
            isa<Argument, LoadInst, CallBase>(By->getOperand(0)))
          Add(By->getOperand(0));
    } else if (isa<LoadInst, ExtractValueInst>(V)) {
      Add(cast<User>(V).getOperand(0));
    } else if (Formal && Formal->getParent()->isDiscardableIfUnused() &&
               !Formal->getParent()->hasAddressTaken()) {
      for (CallBase *Caller : directCallsOf(*Formal->getParent()))
        Add(Caller->getArgOperand(Formal->getArgNo()));
    } else if (Callee && !Callee->isDeclaration()) {
      for (Value *Given : Call->args())
        if (Given->getType()->isPointerTy())
          Add(Given);
    } else if (!isa<ConstantData>(V) && !isNoAliasCall(&V) &&
               !(isa<GlobalVariable>(V) &&
                 isPrivate(cast<GlobalVariable>(V)))) {
      return false;
    }
  }
  return any_of(Sources, [](const Value *One) {
    return isa<GlobalVariable>(One) && !cast<GlobalVariable>(One)->isConstant();
  });
}

bool isInStaticContainer(Value &Object) {
  if (!isNoAliasCall(&Object))
    return isBehindPrivate(Object);
  // A new node is stored into its container, or passed along with it.
  SetVector<Value *> Nodes;
  Nodes.insert(&Object);
  for (size_t Next = 0; Next < Nodes.size(); ++Next)
    for (User *By : Nodes[Next]->users()) {
      if (auto *Return = dyn_cast<ReturnInst>(By))
        Nodes.set_union(directCallsOf(*Return->getFunction()));
      if (isa<StoreInst>(By)
              ? By->getOperand(0) == Nodes[Next] &&
                    isBehindPrivate(*By->getOperand(1))
              : isRealCall(*cast<Instruction>(By)) &&
                    any_of(cast<CallBase>(By)->args(), [](Value *Other) {
                      return Other->getType()->isPointerTy() &&
                             isBehindPrivate(*Other);
                    }))
        return true;
    }
  return false;
}

} // namespace calltailor
