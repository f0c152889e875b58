#include "llvm-passes/specialize/HandlerCalls.h"

#include "common/Limits.h"
#include "llvm-passes/analysis/ColdCode.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace calltailor {

/// The argument or constant that a field of the result is wherever it is
/// defined, or null.
static Value *soleValueOf(Function &F, unsigned Field) {
  SetVector<Value *> Sources;
  for (BasicBlock &Block : F)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator()))
      Sources.insert(Return->getReturnValue());
  Value *Sole = nullptr;
  for (size_t Next = 0; Next < Sources.size(); ++Next) {
    Value *V = Sources[Next];
    bool IsWhole = V->getType() == F.getReturnType();
    if (auto *Phi = dyn_cast<PHINode>(V))
      Sources.insert(Phi->value_op_begin(), Phi->value_op_end());
    else if (auto *Insert = IsWhole ? dyn_cast<InsertValueInst>(V) : nullptr;
             Insert && Insert->getNumIndices() == 1)
      Sources.insert(Insert->getOperand(Insert->getIndices().front() == Field));
    else if (IsWhole && isa<Constant>(V))
      Sources.insert(cast<Constant>(V)->getAggregateElement(Field));
    else if (isa<PoisonValue>(V))
      continue;
    else if (IsWhole || Sole || !isa<Argument, Constant>(V))
      return nullptr;
    else
      Sole = V;
  }
  return Sole;
}

void skipUnchangedResults(Function &Copy) {
  for (unsigned Field : seq(Copy.getReturnType()->getStructNumElements())) {
    Value *Sole = soleValueOf(Copy, Field);
    for (CallBase *Call :
         Sole ? directCallsOf(Copy) : SmallVector<CallBase *>())
      for (User *U : Call->users())
        if (auto *Part = dyn_cast<ExtractValueInst>(U);
            Part && Part->getIndices() == ArrayRef(Field))
          Part->replaceAllUsesWith(
              isa<Argument>(Sole)
                  ? Call->getArgOperand(cast<Argument>(Sole)->getArgNo())
                  : Sole);
  }
}

void unshareWhereItPays(Function &Copy, FunctionAnalysisManager &Analyses) {
  SmallVector<CallBase *> Calls = directCallsOf(Copy);
  std::optional<Function::ProfileCount> All = Copy.getEntryCount();
  for (CallBase *Call : Calls)
    if (Calls.size() == 1 ||
        (All && All->getCount() > 0 &&
         profileCountOf(*Call, Analyses).value_or(0) * limits::HandlerCopies >=
             All->getCount()))
      Call->removeFnAttr(Attribute::NoInline);
}

} // namespace calltailor
