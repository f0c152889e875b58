#include "llvm-passes/embed/CountedCallees.h"

#include "common/IRMarks.h"
#include "common/Limits.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/FunctionProperties.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

/// The nearest come first.
static SetVector<Function *> reachedByKey(Function &Marked,
                                          const Reach &Found) {
  SetVector<Function *> Callees;
  SetVector<Value *> Reached;
  for (Argument &Arg : make_filter_range(Marked.args(), marks::isKey))
    Reached.insert(&Arg);
  auto AddObject = [&](Value *Pointer) {
    if (Value *Object = getUnderlyingObject(Pointer); !isa<Constant>(Object))
      Reached.insert(Object);
  };
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (Use &U : Reached[Next]->uses()) {
      auto *I = cast<Instruction>(U.getUser());
      Reached.insert(I);
      if (auto *Store = dyn_cast<StoreInst>(I))
        AddObject(Store->getPointerOperand());
      else if (auto *Copy = dyn_cast<MemTransferInst>(I))
        AddObject(Copy->getDest());
      auto *Call = dyn_cast<CallBase>(I);
      Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (Callee && Found.Defined.contains(Callee) &&
          U.getOperandNo() < Callee->arg_size() &&
          !Found.Prepared.count(Call->getFunction()) &&
          none_of(Callee->args(), marks::isKey) &&
          Callees.size() < limits::CountedCallees) {
        Callees.insert(Callee);
        Reached.insert(Callee->getArg(U.getOperandNo()));
      }
    }
  return Callees;
}

SetVector<Function *> calleesToCount(Function &Marked, const Reach &Found) {
  SetVector<Function *> Reached = reachedByKey(Marked, Found), Counted;
  for (Function *One : make_first_range(Found.Prepared))
    if (!Found.Prepared.count(&Marked) && none_of(One->args(), marks::isKey))
      Reached.insert(One);
  for (Function *One : Reached)
    if (hasCycle(*One) && !One->hasOptNone())
      Counted.insert(One);
  for (size_t Next = 0; Next < Counted.size(); ++Next)
    for (CallBase *Call : directCallsOf(*Counted[Next]))
      if (Reached.contains(Call->getFunction()))
        Counted.insert(Call->getFunction());
  return Counted;
}

} // namespace calltailor
