#include "llvm-passes/pipeline/LateTargets.h"

#include "llvm-passes/pipeline/Protection.h"
#include "llvm-passes/specialize/Follow.h"
#include "llvm-passes/support/Calls.h"

using namespace llvm;

namespace calltailor {

bool holdIndirectCalls(Engine &Copies) {
  bool Holds = false;
  auto IsUseful = [](Value *Actual) {
    auto *C = dyn_cast<Constant>(Actual);
    return C && !isa<UndefValue>(C) && isWorthKnowing(*C);
  };
  for (Specialization &Copy : Copies.Table.all())
    if (Copies.Follows && Copy.Body && Copy.isCopy())
      for (CallBase *Call : realCallsIn(Copy.function()))
        if (Call->isIndirectCall() && any_of(Call->args(), IsUseful)) {
          protect(*Call, CallProtection::Indirect);
          Call->addFnAttr(Attribute::get(Call->getContext(), WasIndirect));
          Holds = true;
        }
  return Holds;
}

SmallVector<Function *> releaseIndirectCalls(Module &M) {
  restoreAll(M, CallProtection::Indirect);
  SmallVector<Function *> Callers;
  for (Function &F : M)
    if (any_of(realCallsIn(F), [](CallBase *Call) {
          return Call->hasFnAttr(WasIndirect) && directCallee(*Call);
        }))
      Callers.push_back(&F);
  return Callers;
}

void forgetIndirectCalls(Module &M) {
  for (Function &F : M)
    for (CallBase *Call : realCallsIn(F))
      if (Call->hasFnAttr(WasIndirect))
        Call->removeFnAttr(WasIndirect);
}

} // namespace calltailor
