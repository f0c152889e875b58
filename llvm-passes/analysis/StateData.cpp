#include "llvm-passes/analysis/StateData.h"

#include "common/IRMarks.h"
#include "common/Limits.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/FunctionProperties.h"

#include "llvm/IR/CycleInfo.h"

using namespace llvm;

namespace calltailor {

/// The instructions that use \p Pointer, or one that is computed from it.
static SmallVector<Use *> usesThrough(Value &Pointer) {
  SmallSetVector<Value *, 8> Derived;
  SmallVector<Use *> Uses;
  Derived.insert(&Pointer);
  for (size_t Next = 0; Next < Derived.size(); ++Next)
    for (Use &U : Derived[Next]->uses())
      if (isa<GetElementPtrInst, PHINode, SelectInst>(U.getUser()))
        Derived.insert(U.getUser());
      else
        Uses.push_back(&U);
  return Uses;
}

static void findData(Value &From, unsigned Loads, const CycleInfo &Cycles,
                     SetVector<Instruction *> &Data) {
  for (Use *Field : Loads > 0 ? usesThrough(From) : SmallVector<Use *>()) {
    auto *Load = dyn_cast<LoadInst>(Field->getUser());
    if (!Load || !Load->getType()->isPointerTy() ||
        Cycles.getCycle(Load->getParent()))
      continue;
    findData(*Load, Loads - 1, Cycles, Data);
    bool IsWritten = false, Matters = false;
    for (Use *U : usesThrough(*Load)) {
      auto &I = *cast<Instruction>(U->getUser());
      auto *Call = dyn_cast<CallBase>(&I);
      Function *Callee = Call ? directCallee(*Call) : nullptr;
      IsWritten |= isa<StoreInst>(I) && U->getOperandNo() == 1;
      // A marked callee finds its own copy.
      Matters |= isa<LoadInst>(I) ? Cycles.getCycle(I.getParent()) != nullptr
                                  : Callee && !Callee->isDeclaration() &&
                                        none_of(Callee->args(), marks::isKey);
    }
    if (Matters && !IsWritten)
      Data.insert(Load);
  }
}

SetVector<Instruction *> dataBehind(Argument &State) {
  CycleInfo Cycles;
  Cycles.compute(*State.getParent());
  SetVector<Instruction *> Data;
  findData(State, limits::StateLoads, Cycles, Data);
  return Data;
}

bool isState(Argument &Formal) {
  Function &F = *Formal.getParent();
  auto Dispatches = [](BasicBlock &Block) {
    return isa<SwitchInst, IndirectBrInst>(Block.getTerminator());
  };
  auto LoadsPointer = [](Use *Field) {
    return isa<LoadInst>(Field->getUser()) &&
           Field->getUser()->getType()->isPointerTy();
  };
  return !dataBehind(Formal).empty() ||
         (hasCycle(F) && any_of(F, Dispatches) &&
          any_of(usesThrough(Formal), LoadsPointer));
}

} // namespace calltailor
