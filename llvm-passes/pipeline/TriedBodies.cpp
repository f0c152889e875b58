#include "llvm-passes/pipeline/TriedBodies.h"

#include "common/IRMarks.h"
#include "llvm-passes/analysis/CostModel.h"
#include "llvm-passes/pipeline/Protection.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/DeadFunctions.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/References.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace calltailor {

/// Function attribute, which travels in bitcode.
constexpr StringLiteral Sealed = "calltailor-sealed";

/// Only the link knows whether a program could preempt the function.
static bool isSealedImport(const Function *F) {
  return F && F->hasAvailableExternallyLinkage() && F->isDSOLocal() &&
         F->hasFnAttribute(Sealed);
}

/// The call in a sealed import is not the one that runs.
static bool mayBeRedirected(Use &U) {
  auto *Call = dyn_cast<CallBase>(U.getUser());
  return Call && Call->isCallee(&U) ? !isSealedImport(Call->getFunction())
                                    : isKeepAliveUse(*U.getUser());
}

TriedBody judgeForTrial(Function &Definition) {
  if ((Definition.hasExactDefinition() && Definition.isDSOLocal()) ||
      isSealedImport(&Definition))
    return TriedBody::Runs;
  Definition.removeDeadConstantUsers();
  return !whyNot(Transformation::Bypass, Definition) &&
                 all_of(Definition.uses(), mayBeRedirected)
             ? TriedBody::RunsIfBypassed
             : TriedBody::MayNotRun;
}

uint64_t costOfOwnBodies(ArrayRef<Function *> Functions,
                         FunctionAnalysisManager &Analyses) {
  uint64_t Size = 0;
  for (Function *F : Functions) {
    if (marks::isExact(*F) || isProtected(*F, Protection::CalledBySealed))
      return UINT32_MAX;
    for (BasicBlock &Block : *F)
      Size += codeSizeOf(Block, Analyses);
  }
  return Size;
}

bool dependsOnOptimizer(const Instruction &I) {
  // Folding may fuse, round or make a NaN otherwise than the machine does.
  if (I.getType()->isFPOrFPVectorTy())
    return !isa<LoadInst, PHINode, SelectInst>(I);
  return isa<FCmpInst>(I) || asksOptimizer(I);
}

void seal(ArrayRef<Function *> Roots) {
  SetVector<Constant *> Named(Roots.begin(), Roots.end());
  addReferenced(Named, [](Constant &) { return true; });
  for (Constant *One : Named)
    if (auto *F = dyn_cast<Function>(One);
        F && F->hasExactDefinition() &&
        none_of(instructions(*F), dependsOnOptimizer))
      F->addFnAttr(Sealed);
}

void protectSealedImports(Module &M) {
  SetVector<Constant *> Named;
  for (Function &F : M) {
    if (!isSealedImport(&F))
      continue;
    Named.insert(&F);
    for (CallBase *Call : realCallsIn(F))
      if (!isSealedImport(directCallee(*Call))) {
        protect(*Call, CallProtection::NotForced);
        protect(*Call, CallProtection::FromSealed);
      }
  }
  addReferenced(Named, [](Constant &C) {
    return !isa<Function>(C) || isSealedImport(cast<Function>(&C));
  });
  SmallVector<Constant *> Kept;
  for (Constant *One : Named)
    if (auto *F = dyn_cast<Function>(One); F && F->hasExactDefinition()) {
      protect(*F, Protection::CalledBySealed);
      Kept.push_back(F);
    }
  keepAlive(M, Kept, Protection::CalledBySealed);
}

SmallVector<Function *> restoreSealedImports(Module &M) {
  restoreAll(M, Protection::CalledBySealed);
  return restoreAll(M, CallProtection::FromSealed);
}

} // namespace calltailor
