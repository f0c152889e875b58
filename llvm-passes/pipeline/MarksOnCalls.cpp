#include "llvm-passes/pipeline/MarksOnCalls.h"

#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/specialize/Follow.h"
#include "llvm-passes/support/Calls.h"

using namespace llvm;

namespace calltailor {

/// Copies marks between a function and a call, in either direction.
static AttributeList withMarks(AttributeList To, AttributeList From,
                               ArrayRef<StringRef> Marks,
                               LLVMContext &Context) {
  for (unsigned Index : From.indexes())
    for (StringRef Mark : Marks)
      if (Attribute Found = From.getAttributeAtIndex(Index, Mark);
          Found.isValid() && !To.hasAttributeAtIndex(Index, Mark))
        To = To.addAttributeAtIndex(Context, Index, Found);
  return To;
}

void putMarksOnCalls(Function &Declaration) {
  for (CallBase *Call : directCallsOf(Declaration))
    if (callMatches(*Call, Declaration))
      Call->setAttributes(withMarks(
          Call->getAttributes(), Declaration.getAttributes(),
          {marks::Specialize, marks::Must, marks::SourceName, marks::Unplaced},
          Call->getContext()));
}

void keepCallsForLink(Module &M) {
  for (Function &F : M)
    for (CallBase *Call : realCallsIn(F))
      if (Function *Callee = directCallee(*Call);
          Callee && !Callee->isDeclaration() && continuesFollowing(*Call) &&
          !Call->hasFnAttr(Attribute::AlwaysInline))
        Call->setIsNoInline();
}

void stopFollowing(Module &M) {
  for (Function &F : M) {
    F.removeFnAttr(marks::Follows);
    for (CallBase *Call : realCallsIn(F))
      if (continuesFollowing(*Call)) {
        Call->removeFnAttr(marks::Follows);
        Call->removeFnAttr(Attribute::NoMerge);
      }
  }
}

void takeMarksFromCalls(Module &M) {
  for (Function &Caller : M)
    for (CallBase *Call : realCallsIn(Caller)) {
      Function *Callee = directCallee(*Call);
      if (!Callee || !callMatches(*Call, *Callee))
        continue;
      Callee->setAttributes(
          withMarks(Callee->getAttributes(), Call->getAttributes(),
                    {marks::Specialize, marks::SourceName}, M.getContext()));
      if (continuesFollowing(*Call))
        Callee->addFnAttr(marks::Follows);
      if (Call->getAttributes().hasFnAttr(marks::Unplaced) &&
          !hasDemand(*Callee))
        Callee->addFnAttr(marks::Unplaced);
    }
}

} // namespace calltailor
