// Internalize.cpp: gives a function that the linker may take from another file
// a local body, which the optimizer may reason about.
//
//   inline int mix(int);                     static int __internal_mix(int);
//   mix(x) + mix(x)                   =>     2 * __internal_mix(x)
//
// Invariant: what is inferred from a local body is used only by calls that
// reach it. The symbol, its address, its comdat and its static locals stay.
#include "llvm-passes/internalize/Internalize.h"

#include "common/Compat.h"
#include "common/IRMarks.h"
#include "common/Limits.h"
#include "common/Options.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/DeadFunctions.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/LocalCopy.h"
#include "llvm-passes/support/OwnBodies.h"
#include "llvm-passes/support/Remarks.h"
#include "llvm-passes/support/StackFrame.h"

#include "llvm/Analysis/CGSCCPassManager.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/IPO/FunctionAttrs.h"

using namespace llvm;

namespace calltailor {

constexpr Reporter Report("calltailor-internalize");

static bool isNonExact(const Function &F) {
  return !F.isDeclaration() && !F.hasExactDefinition() && !marks::isKernel(F);
}

static MaybeRefusal whyNotInternalize(const Function &F) {
  if (F.hasLocalLinkage())
    return Reason::AlreadyLocal;
  if (marks::isKernel(F))
    return Reason::Kernel;
  return whyNot(Transformation::Bypass, F);
}

/// The functions that have direct calls, pass \p IsWanted and may be copied.
static SmallVector<Function *>
choose(Module &M, function_ref<bool(const Function &)> IsWanted) {
  SmallVector<Function *> Chosen;
  for (Function &F : M) {
    if (!IsWanted(F))
      continue;
    SmallVector<CallBase *> Calls = directCallsOf(F);
    MaybeRefusal Why = whyNotInternalize(F);
    if (Why)
      for (CallBase *Call : Calls)
        Report.missed(*Call, F, "not internalized", *Why);
    else if (!Calls.empty())
      Chosen.push_back(&F);
  }
  return Chosen;
}

static bool savesSpaceAsWrapper(Function &F) {
  F.removeDeadConstantUsers();
  bool IsEmitted =
      !F.isDeclarationForLinker() &&
      (!F.isDiscardableIfUnused() ||
       any_of(F.users(), [](User *U) { return !isKeepAliveUse(*U); }));
  return IsEmitted && F.getInstructionCount() > limits::WrapperSize &&
         !whyNot(Transformation::Forward, F);
}

/// Returns the functions that changed.
static SmallVector<WeakVH> internalize(const PassContext &Ctx,
                                       ArrayRef<Function *> Chosen) {
  if (Ctx.inlines()) // LLVM is keener to inline a local function.
    limitFramesInRecursions(Ctx.M,
                            InlineConstants::TotalAllocaSizeRecursiveCaller);
  SmallVector<Function *> Bodies = redirectToLocalBodies(Chosen);
  SmallVector<WeakVH> Changed;
  for (auto [F, Body] : zip_equal(Chosen, Bodies)) {
    Report.done(*F, *F, "internalized", "direct calls use a local body");
    for (CallBase *Call : directCallsOf(*Body))
      Changed.push_back(Call->getFunction());
  }
  for (auto [F, Body] : zip_equal(Chosen, Bodies))
    if (savesSpaceAsWrapper(*F)) {
      F->setMetadata(marks::ValueLists, nullptr);
      forwardTo(*Body, *clearBody(*F));
    }
  Ctx.invalidate();
  eraseUnused(Chosen);
  return Changed;
}

bool internalizeMarked(const PassContext &Ctx) {
  Mode Wanted = Options::of(Ctx.M).Internalize;
  // Naming the pass in a pipeline asks for all of it.
  bool All = Ctx.isAlone() || (Ctx.optimizes() && compat::isGPU(Ctx.M));
  SmallVector<Function *> Marked, Chosen;
  for (Function &F : Ctx.M)
    if (F.hasFnAttribute(marks::Internalize))
      Marked.push_back(&F);
  if (Wanted != Mode::Off)
    Chosen = choose(Ctx.M, [&](const Function &F) {
      return F.hasFnAttribute(marks::Internalize) || (All && isNonExact(F));
    });
  for (Function *F : Marked) {
    F->removeFnAttr(marks::Internalize);
    if (Wanted == Mode::Off)
      Report.missed(*F, *F, "not internalized", Reason::InternalizeOff);
  }
  if (!Chosen.empty())
    internalize(Ctx, Chosen);
  return !Marked.empty() || !Chosen.empty();
}

/// Whether a caller can do something with what was inferred for \p Trial.
static bool isInformative(Function &F, const Function &Trial) {
  MemoryEffects Before = F.getMemoryEffects(), After = Trial.getMemoryEffects();
  if (After != Before &&
      (After.onlyReadsMemory() || After.onlyAccessesArgPointees()))
    return true;
  return Trial.doesNotThrow() && !F.doesNotThrow() &&
         any_of(directCallsOf(F), IsaPred<InvokeInst>);
}

/// Infers attributes on copies that no real call reaches. Deciding afterwards
/// would be too late: a caller that has used a fact needs the body for good.
static void keepInformative(const PassContext &Ctx,
                            SmallVector<Function *> &Chosen) {
  DenseMap<Function *, Function *> TrialOf;
  SmallVector<Function *> Trials;
  for (Function *F : Chosen)
    Trials.push_back(TrialOf[F] = makeLocalCopy(*F, "calltailor.trial"));
  for (Function *Trial : Trials) {
    Trial->setLinkage(GlobalValue::ExternalLinkage); // So that it is visited.
    for (Instruction &I : instructions(*Trial))
      if (auto *Call = dyn_cast<CallBase>(&I))
        if (Function *Inner = TrialOf.lookup(Call->getCalledFunction()))
          Call->setCalledOperand(Inner);
  }
  Ctx.invalidate();
  Ctx.run(
      createModuleToPostOrderCGSCCPassAdaptor(PostOrderFunctionAttrsPass()));
  erase_if(Chosen, [&](Function *F) {
    if (isInformative(*F, *TrialOf[F]))
      return false;
    Report.missed(*F, *F, "not internalized", Reason::NothingToLearn);
    return true;
  });
  Ctx.invalidate();
  for (Function *Trial : Trials)
    Trial->dropAllReferences();
  for (Function *Trial : Trials)
    Trial->eraseFromParent();
}

bool internalizeInformative(const PassContext &Ctx) {
  if (Options::of(Ctx.M).Internalize != Mode::Always || !Ctx.optimizes())
    return false;
  SmallVector<Function *> Chosen = choose(Ctx.M, isNonExact);
  if (Chosen.empty())
    return false;
  keepInformative(Ctx, Chosen);
  if (!Chosen.empty())
    Ctx.reoptimize(internalize(Ctx, Chosen));
  return true;
}

} // namespace calltailor
