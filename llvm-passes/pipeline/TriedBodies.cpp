#include "llvm-passes/pipeline/TriedBodies.h"

#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/DeadFunctions.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/References.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

/// Function attribute, which travels in bitcode: the definition is exact, does
/// not ask the optimizer, and has only sealed functions inlined into it.
constexpr StringLiteral Sealed = "calltailor-sealed";

/// The calls of a sealed function stay, since other files have tried them.
static bool mayBeRedirected(Use &U) {
  auto *Call = dyn_cast<CallBase>(U.getUser());
  return Call && Call->isCallee(&U)
             ? !Call->getFunction()->hasFnAttribute(Sealed)
             : isKeepAliveUse(*U.getUser());
}

TriedBody judgeForTrial(Function &Definition) {
  if (Definition.hasExactDefinition() || (Definition.isDeclarationForLinker() &&
                                          Definition.hasFnAttribute(Sealed)))
    return TriedBody::Runs;
  Definition.removeDeadConstantUsers();
  return !whyNot(Transformation::Bypass, Definition) &&
                 all_of(Definition.uses(), mayBeRedirected)
             ? TriedBody::RunsIfBypassed
             : TriedBody::MayNotRun;
}

bool asksOptimizer(Function &F) {
  return any_of(instructions(F), [](Instruction &I) {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    return Call && is_contained({Intrinsic::is_constant, Intrinsic::objectsize},
                                Call->getIntrinsicID());
  });
}

void sealForImport(ArrayRef<Function *> Roots) {
  SetVector<Constant *> Named(Roots.begin(), Roots.end());
  addReferenced(Named, [](Constant &) { return true; });
  SmallSetVector<Function *, 8> Own;
  for (Constant *One : Named)
    if (auto *F = dyn_cast<Function>(One);
        F && F->hasExactDefinition() && !asksOptimizer(*F))
      Own.insert(F);
  for (Function *F : Own) {
    F->addFnAttr(Sealed);
    for (CallBase *Call : realCallsIn(*F))
      if (!Own.contains(directCallee(*Call))) {
        Call->removeFnAttr(Attribute::AlwaysInline);
        Call->addFnAttr(Attribute::NoInline);
      }
  }
}

} // namespace calltailor
