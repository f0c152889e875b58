#include "llvm-passes/support/OwnBodies.h"

#include "common/IRMarks.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/LocalCopy.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral Required = "calltailor-own-body";

SmallVector<Function *> redirectToLocalBodies(ArrayRef<Function *> Inexact) {
  // All bodies are copied first, so that the copies call each other too.
  SmallVector<Function *> Bodies;
  for (Function *F : Inexact)
    Bodies.push_back(makeInternalCopy(*F));
  for (auto [F, Body] : zip_equal(Inexact, Bodies))
    for (CallBase *Call : directCallsOf(*F))
      if (callMatches(*Call, *F))
        retarget(*Call, *Body);
  return Bodies;
}

void requireOwnBody(Function &F) { F.addFnAttr(Required); }

bool requiresOwnBody(const Function &F) { return F.hasFnAttribute(Required); }

SmallVector<Function *> giveRequiredBodies(Module &M) {
  SmallVector<Function *> Inexact;
  for (Function &F : make_filter_range(M, requiresOwnBody)) {
    F.removeFnAttr(Required);
    if (!F.isDeclaration() && !marks::isExact(F) && !directCallsOf(F).empty())
      Inexact.push_back(&F);
  }
  return redirectToLocalBodies(Inexact);
}

} // namespace calltailor
