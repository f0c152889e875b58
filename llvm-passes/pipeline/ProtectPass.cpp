// ProtectPass.cpp: brings marked functions and their calls unharmed through the
// first inliner, so that one late step sees the constants that inlining found.
//
//   define @f(i32 "alwaysspecialize")   =>   the same, noinline and kept alive
//
// Invariant: a marked function keeps its body, signature and marks, and every
// call of it stays a call of its own.
#include "common/GPURuntime.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/implement/LibraryKnowledge.h"
#include "llvm-passes/pipeline/ForcedInlining.h"
#include "llvm-passes/pipeline/Imports.h"
#include "llvm-passes/pipeline/MarksOnCalls.h"
#include "llvm-passes/pipeline/Passes.h"
#include "llvm-passes/pipeline/Protection.h"
#include "llvm-passes/pipeline/TriedBodies.h"
#include "llvm-passes/specialize/Versions.h"
#include "llvm-passes/support/Calls.h"

using namespace llvm;

namespace calltailor {

/// While the program's own operator new or malloc cannot be inlined, LLVM would
/// take it for the library's, which sees no variable.
static void hideLibraryName(Function &F) {
  if (F.isDeclarationForLinker() || F.hasLocalLinkage() ||
      !isLibraryFunction(F.getName()))
    return;
  for (CallBase *Call : directCallsOf(F)) {
    dropLibraryKnowledge(*Call);
    Call->addFnAttr(Attribute::NoBuiltin);
  }
}

bool protectMarked(Module &M) {
  SmallVector<Constant *> Kept;
  bool HasLaunches = any_of(M, marks::isStub);
  for (Function &F : M) {
    restore(F, Protection::ThinImport);
    // Launches are found by the calls of the runtime, which a program may wrap.
    if (!hasDemand(F) && !F.hasFnAttribute(marks::Follows) &&
        !(HasLaunches && !F.isDeclaration() && gpu::isInRuntime(F.getName())))
      continue;
    protect(F, Protection::Marked);
    hideLibraryName(F);
    Kept.push_back(&F);
    if (GlobalValue *Handle = HasLaunches ? marks::handleOf(F) : nullptr)
      Kept.push_back(Handle);
    for (Argument &Arg : F.args())
      append_range(Kept, marks::valueList(Arg));
    if (F.isPresplitCoroutine())
      F.addFnAttr(marks::Coroutine);
  }
  keepAlive(M, Kept, Protection::Marked);
  return !Kept.empty();
}

bool ProtectPass::work(const PassContext &Ctx) {
  bool Changed = Ctx.isLink() ? eraseImportLists(Ctx.M)
                              : Ctx.At != Point::BeforeInliner &&
                                    dispatchMarkedVersions(Ctx.M);
  if (Ctx.isLink())
    takeMarksFromCalls(Ctx.M);
  bool IsBeforeInliner = Ctx.At == Point::BeforeInliner;
  if (IsBeforeInliner && Ctx.inlines())
    deriveDemandsOfWrappers(Ctx.M);
  if (!protectMarked(Ctx.M))
    return Changed;
  if (IsBeforeInliner && Ctx.Phase == LTOPhase::ThinLink)
    protectSealedImports(Ctx.M);
  for (Function &F : Ctx.M) {
    if (!IsBeforeInliner || !isProtected(F, Protection::Marked) ||
        F.isDeclaration())
      continue;
    protect(F, Protection::UntilSpecializer);
    if (Ctx.inlines())
      protect(F, Protection::FromFunctionSpecializer);
  }
  if (IsBeforeInliner && Ctx.inlines())
    protectForcedCalls(Ctx.M);
  if (IsBeforeInliner && Ctx.Phase == LTOPhase::ThinLink)
    protectImports(Ctx.M);
  return true;
}

PreservedAnalyses ProtectFunctionPass::run(Function &F,
                                           FunctionAnalysisManager &) {
  if (!keepsAlive(*F.getParent(), Protection::Marked))
    return PreservedAnalyses::all();
  // This is the first point after LLVM's own specializer.
  restore(F, Protection::FromFunctionSpecializer);
  for (CallBase *Call : realCallsIn(F)) // Some have only now become direct.
    if (Function *Callee = directCallee(*Call);
        Callee && isProtected(*Callee, Protection::Marked))
      protect(*Call, CallProtection::NotForced);
  return PreservedAnalyses::all();
}

} // namespace calltailor
