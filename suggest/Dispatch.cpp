#include "suggest/Dispatch.h"

#include "common/IRMarks.h"
#include "common/Limits.h"

#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace calltailor {

/// What picks among several ways at \p I, or null.
static Value *selectorOf(Instruction &I) {
  constexpr unsigned FewestCases = 3;
  if (auto *Switch = dyn_cast<SwitchInst>(&I))
    return Switch->getNumCases() >= FewestCases ? Switch->getCondition()
                                                : nullptr;
  if (auto *Jump = dyn_cast<IndirectBrInst>(&I))
    return Jump->getAddress();
  auto *Call = dyn_cast<CallBase>(&I);
  return Call && Call->isIndirectCall() ? Call->getCalledOperand() : nullptr;
}

/// Whether \p Load reads what \p Arg points to, or what a field there does.
static bool leadsTo(const Argument &Arg, const LoadInst &Load) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Load.getPointerOperand(), Objects);
  return any_of(Objects, [&](const Value *Object) {
    if (const auto *Field = dyn_cast<LoadInst>(Object))
      Object = Field->getPointerOperand()->stripInBoundsConstantOffsets();
    return Object == &Arg;
  });
}

SmallSetVector<Argument *, 2>
dispatchedArguments(Function &F, FunctionAnalysisManager &Analyses) {
  auto &Loops = Analyses.getResult<CycleAnalysis>(F);
  SmallSetVector<Argument *, 2> Found;
  for (Instruction &Choice : instructions(F)) {
    SmallSetVector<Value *, 8> Sources;
    if (Value *Selector = selectorOf(Choice))
      Sources.insert(Selector);
    for (size_t Next = 0; Next < Sources.size() && Next < limits::SourceSearch;
         ++Next) {
      auto *I = dyn_cast<Instruction>(Sources[Next]);
      if (!I || isa<CallBase>(I) || !Loops.getCycle(I->getParent()))
        continue;
      auto *Load = dyn_cast<LoadInst>(I);
      // A read of a global table maps the code that was read before.
      if (!Load || isa<Constant>(getUnderlyingObject(I->getOperand(0)))) {
        Sources.insert(I->op_begin(), I->op_end());
        continue;
      }
      if (isa<Argument>(I->getOperand(0)->stripInBoundsConstantOffsets()))
        continue; // It does not move.
      for (Argument &Arg : F.args())
        if (marks::has(Arg, marks::SourceName) && leadsTo(Arg, *Load))
          Found.insert(&Arg);
    }
  }
  return Found;
}

} // namespace calltailor
