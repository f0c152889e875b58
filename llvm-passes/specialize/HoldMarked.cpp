#include "llvm-passes/specialize/HoldMarked.h"

#include "common/IRMarks.h"
#include "llvm-passes/specialize/Decide.h"
#include "llvm-passes/specialize/LinkTime.h"
#include "llvm-passes/support/Hold.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral Borrowed = "calltailor-borrowed";
constexpr StringLiteral Local = "calltailor-local";
constexpr StringLiteral NoTailCalls = "disable-tail-calls";
constexpr StringLiteral OurNoTailCalls = "calltailor-no-tail-calls";
constexpr StringLiteral Shielded = "calltailor-shielded";
constexpr StringLiteral OurSideEffect = "calltailor-hold";

bool isBorrowed(const Function &F) { return F.hasFnAttribute(Borrowed); }

bool shieldMarked(const Stage &S) {
  bool Changed = false;
  for (Function &F : S.M)
    if (S.inlines() && marks::hasMarkedParameter(F) && !F.isDeclaration() &&
        !F.hasOptNone() && !F.hasOptSize() &&
        !F.hasFnAttribute(Attribute::OptimizeForDebugging)) {
      F.addFnAttr(Attribute::OptimizeForSize);
      F.addFnAttr(Shielded);
      Changed = true;
    }
  return Changed;
}

void unshield(Function &F) {
  if (F.hasFnAttribute(Shielded)) {
    F.removeFnAttr(Attribute::OptimizeForSize);
    F.removeFnAttr(Shielded);
  }
}

/// The optimizer would delete a call of a trivial function before it is judged,
/// so that must_specialize would mean less at -O2 than at -O0.
static void makeCallsStay(Function &F) {
  if (F.isDeclaration() || F.hasOptNone() ||
      F.hasFnAttribute(Attribute::Naked) ||
      none_of(F.args(),
              [](Argument &Arg) { return marks::has(Arg, marks::Must); }))
    return;
  IRBuilder<> Builder(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Builder
      .CreateIntrinsic(Builder.getVoidTy(), Intrinsic::sideeffect,
                       ArrayRef<Value *>())
      ->addFnAttr(Attribute::get(F.getContext(), OurSideEffect));
}

/// A recursive call that had become a loop could not be specialized.
static void keepRecursiveCalls(Function &F) {
  if (!F.getFnAttribute(NoTailCalls).getValueAsBool()) {
    F.addFnAttr(NoTailCalls, "true");
    F.addFnAttr(OurNoTailCalls);
  }
}

void hideBodyFromCallers(Function &F) {
  F.addFnAttr(Local);
  F.setLinkage(GlobalValue::LinkOnceODRLinkage);
}

void releaseFunction(Function &F) {
  unpin(F, SpecializeOwner);
  if (F.hasFnAttribute(OurNoTailCalls)) {
    F.removeFnAttr(NoTailCalls);
    F.removeFnAttr(OurNoTailCalls);
  }
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->getAttributes().hasFnAttr(OurSideEffect))
      Call->eraseFromParent();
}

bool holdMarked(const Stage &S) {
  SmallVector<Constant *> Kept;
  bool Found = false;
  for (Function &F : S.M) {
    if (!marks::hasMarkedParameter(F))
      continue;
    Found = true;
    if (!isPinned(F, SpecializeOwner)) {
      restoreNoInline(F);
      makeCallsStay(F);
      keepRecursiveCalls(F);
    }
    pin(F, SpecializeOwner);
    Kept.push_back(&F);
    for (Argument &Arg : F.args())
      append_range(Kept, marks::valueList(Arg));
    if (F.isPresplitCoroutine())
      F.addFnAttr(WasCoroutine);
    // LLVM drops such a body just before the specializer runs.
    if (F.hasAvailableExternallyLinkage()) {
      F.addFnAttr(Borrowed);
      F.setLinkage(GlobalValue::LinkOnceODRLinkage);
    }
  }
  keepAlive(S.M, Kept, SpecializeOwner);
  return Found;
}

SmallVector<Function *> releaseMarked(Module &M) {
  stopKeeping(M, SpecializeOwner);
  SmallVector<Function *> Released;
  for (Function &F : M) {
    if (isBorrowed(F)) {
      F.removeFnAttr(Borrowed);
      if (F.hasLinkOnceODRLinkage())
        F.setLinkage(GlobalValue::AvailableExternallyLinkage);
    }
    if (F.hasFnAttribute(Local)) {
      F.removeFnAttr(Local);
      F.setLinkage(GlobalValue::InternalLinkage);
    }
    if (isPinned(F, SpecializeOwner)) {
      releaseFunction(F);
      Released.push_back(&F);
    }
  }
  return Released;
}

} // namespace calltailor
