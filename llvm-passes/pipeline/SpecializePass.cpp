// SpecializePass.cpp: the compiler as a client of the engine. It lets rewriting
// calls and LLVM's inliner take turns, until neither finds a new constant.
//
//   int f(int x, [[always_specialize]] int by);
//   f(x, 3) + f(x, y)           =>      f.tailored.123(x) + f(x, y)
//
// Invariant: afterwards each call of a marked function has gone to a copy or
// has got its remark, and nothing protects it any more.
#include "common/Compat.h"
#include "common/Limits.h"
#include "common/Options.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/embed/Embed.h"
#include "llvm-passes/embed/EntryTest.h"
#include "llvm-passes/launch/DeviceKernels.h"
#include "llvm-passes/launch/HostLaunches.h"
#include "llvm-passes/pipeline/Cleanup.h"
#include "llvm-passes/pipeline/CompilerHost.h"
#include "llvm-passes/pipeline/ForSize.h"
#include "llvm-passes/pipeline/ForcedInlining.h"
#include "llvm-passes/pipeline/LateTargets.h"
#include "llvm-passes/pipeline/MarksOnCalls.h"
#include "llvm-passes/pipeline/Passes.h"
#include "llvm-passes/pipeline/Protection.h"
#include "llvm-passes/pipeline/RarePart.h"
#include "llvm-passes/pipeline/TriedBodies.h"
#include "llvm-passes/specialize/ByteTests.h"
#include "llvm-passes/specialize/CallRewriter.h"
#include "llvm-passes/specialize/Explain.h"
#include "llvm-passes/specialize/TailCycles.h"
#include "llvm-passes/specialize/UnrollRequests.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/DeadFunctions.h"
#include "llvm-passes/support/FunctionProperties.h"
#include "llvm-passes/support/InlineAssembly.h"
#include "llvm-passes/support/Inlining.h"
#include "llvm-passes/support/LocalCopy.h"
#include "llvm-passes/support/LongBlocks.h"
#include "llvm-passes/support/PromisedConstants.h"
#include "llvm-passes/support/StackFrame.h"

#include "llvm/Transforms/IPO/GlobalDCE.h"

using namespace llvm;

namespace calltailor {
namespace {

class Rounds {
public:
  explicit Rounds(const PassContext &Ctx)
      : Ctx(Ctx), Client(Ctx), Copies(Client, Options::of(Ctx.M)),
        Rewriter(Copies) {
    // The linker has already chosen among comdats when it runs the passes.
    if (!Ctx.isLink() && !compat::isGPU(Ctx.M))
      Copies.Names.allowSharing(Ctx.M);
    Copies.WeighsSize = Ctx.inlines();
    bypassEntryTests();
  }

  void run() {
    append_range(Changed, addKernelVariants(Ctx.M, Copies, Ctx.isPreLink()));
    for (unsigned Round = 1;
         rewriteCalls() && Ctx.inlines() && Round < limits::SpecializeRounds;
         ++Round) {
      protectCopies();
      shareForcedCopies(Ctx.M, Copies);
      Copies.Names.forgetBodies();
      protectForcedCalls(Ctx.M);
      HoldsCalls = holdIndirectCalls(Copies);
      inlineStraightCopies();
      append_range(Touched, Changed);
      Ctx.reoptimize(std::exchange(Changed, {}));
      if (HoldsCalls)
        append_range(Changed, releaseIndirectCalls(Ctx.M));
      restoreAll(Ctx.M, CallProtection::Single);
      evaluateAgain();
    }
    SmallVector<WeakVH> Small(Rewriter.smallCalls());
    serveSmallCalls();
    // A link may yet know all calls.
    if (!Ctx.isPreLink() && !Options::of(Ctx.M).HasOneSection)
      serveSmallCallsOfExported(Small);
    finish();
  }

private:
  void bypassEntryTests();
  bool rewriteCalls();
  void inlineStraightCopies();
  void evaluateAgain();
  void serveSmallCalls();
  void serveSmallCallsOfExported(ArrayRef<WeakVH> Calls);
  void protectCopies();
  void protectUntilEntryTests();
  void finish();

  const PassContext &Ctx;
  CompilerHost Client;
  Engine Copies;
  CallRewriter Rewriter;
  /// In this round, and in any.
  SmallVector<WeakVH> Changed, Touched;
  /// What each copy called when it was last evaluated.
  DenseMap<const Specialization *, std::string> Callees;
  /// Whether this round has held an indirect call.
  bool HoldsCalls = false;
};

} // namespace

/// A general body that nothing will call must not ask for copies of its own.
static bool isNeededOnlyIfCalled(Function &F) {
  F.removeDeadConstantUsers();
  return hasDemand(F) && F.isDiscardableIfUnused() &&
         all_of(F.uses(), [](Use &U) {
           auto *Call = dyn_cast<CallBase>(U.getUser());
           return Call ? Call->isCallee(&U) : isKeepAliveUse(*U.getUser());
         });
}

/// At a link, a function may have its test for run-time copies already. Copies
/// are made as if it only called its general body.
void Rounds::bypassEntryTests() {
  for (Function &F : Ctx.M)
    if (Function *General = generalBodyBehind(F)) {
      Function &Spare = *makeLocalCopy(F, F.getName() + CopySuffix);
      Spare.removeFnAttr(marks::EntryTest);
      forwardTo(*General, *clearBody(Spare));
      CopySet &Set = *Copies.identify(F).Set;
      Set.Source = &Spare;
      Set.HasMustTail = hasMustTailCall(Spare);
    }
}

bool Rounds::rewriteCalls() {
  SmallVector<Function *> Roots;
  for (Function &F : Ctx.M)
    if (!isNeededOnlyIfCalled(F))
      Roots.push_back(&F);
  append_range(Changed, Rewriter.rewrite(Roots));
  if (std::exchange(HoldsCalls, false))
    forgetIndirectCalls(Ctx.M);
  // A copy has the protection of its source, and needs it if a demand is left.
  for (Specialization &Copy : Copies.Table.all())
    if (Copy.Body && !hasDemand(Copy.function()))
      restore(Copy.function(), Protection::Marked);
  return !Changed.empty();
}

/// LLVM would simplify a copy, inline it into its only caller, and simplify it
/// again. Once is enough where evaluating has left no loop.
void Rounds::inlineStraightCopies() {
  for (Specialization &Copy : Copies.Table.all()) {
    Function *F =
        Copy.Body && Copy.Outcome.isEvaluated() ? &Copy.function() : nullptr;
    // With a profile, the inliner has counts to weigh and to move.
    if (!F || !F->hasLocalLinkage() || !F->hasOneUse() || F->getEntryCount() ||
        hasCycle(*F))
      continue;
    for (CallBase *Call : directCallsOf(*F))
      if (Function *Caller = Call->getFunction();
          inlineIfCheap(*Call, Ctx.Level, Ctx.functionAnalyses())) {
        Changed.push_back(Caller);
        Ctx.functionAnalyses().clear(*F, "");
        F->eraseFromParent();
      }
  }
}

/// Once LLVM has been over a copy, only inlining can bring it anything new.
void Rounds::evaluateAgain() {
  Copies.Gains.forget();
  for (Specialization &Copy : Copies.Table.all()) {
    if (!Copy.Body || !Copy.isCopy())
      continue;
    std::string Names = ",";
    for (CallBase *Call : realCallsIn(Copy.function()))
      if (Function *Callee = directCallee(*Call))
        (Names += Callee->getName()) += ',';
    if (std::exchange(Callees[&Copy], Names) != Names &&
        Copies.evaluate(Copy)) {
      Changed.push_back(&Copy.function());
      Copies.Gains.forget();
    }
  }
}

void Rounds::serveSmallCalls() {
  SizeChoice Choice = chooseForSize(Ctx, Rewriter.smallCalls());
  if (!Choice.Evaluates) {
    SmallVector<Function *> Pruned = removeUnreached(Choice);
    append_range(Changed, Pruned);
    if (!Pruned.empty())
      Copies.Pruned.insert(Choice.Callees.begin(), Choice.Callees.end());
    return;
  }
  for (Function &F : Ctx.M)
    if (F.hasMinSize())
      protect(F, Protection::ForEvaluation);
  Copies.WeighsSize = false;
  append_range(Changed, Rewriter.rewrite(Choice.Callers));
  restoreAll(Ctx.M, Protection::ForEvaluation);
}

void Rounds::serveSmallCallsOfExported(ArrayRef<WeakVH> Calls) {
  SmallVector<Function *> Hidden;
  for (bool Again = true; std::exchange(Again, false);) {
    OwnUse Use = findOwnUse(Ctx, Calls, Hidden);
    SmallVector<Function *> Callees(map_range(
        Use.Calls, [](CallBase *Call) { return directCallee(*Call); }));
    SmallVector<Argument *> Unused = findUnusedParts(Ctx, Use);
    if (std::optional<RarePart> Part = findRarePart(Ctx, Use)) {
      Unused.push_back(&split(*Part));
      Changed.append({Part->Original, Part->Rare, Unused.back()->getParent()});
    }
    if (!Unused.empty())
      append_range(Changed, callWithout(Unused, Use));
    // The bodies that the trial has looked into may have cost too much.
    if (Unused.empty() && Hidden.empty()) {
      Hidden = Use.Assumed.OwnBodies;
      erase_if(Hidden, [&](Function *F) { return is_contained(Callees, F); });
      Again = !Hidden.empty();
    }
    for (auto [Call, Callee] : zip_equal(Use.Calls, Callees))
      if (directCallee(*Call) != Callee) {
        Again = true;
        SpecializeReport.done(
            *Call, *Callee, "is split",
            "the linker can drop the part that this file's "
            "constants do not need, if no other call is linked");
      }
  }
}

/// The table compares constants by address and copies from sources, so none of
/// them may go while the inliner runs.
void Rounds::protectCopies() {
  SmallVector<Constant *> Kept;
  for (Specialization &Copy : Copies.Table.all()) {
    Kept.push_back(Copy.Set->Source);
    for (const ArgumentFact &Fact : Copy.Known.facts())
      if (Fact.C)
        Kept.push_back(Fact.C);
    if (!Copy.Body || !hasDemand(Copy.function()))
      continue;
    Kept.push_back(&Copy.function());
    if (any_of(Copy.Known.facts(),
               std::mem_fn(&ArgumentFact::describesPointee)))
      protect(Copy.function(), Protection::OpenCopy);
  }
  keepAlive(Ctx.M, Kept, Protection::Marked);
}

void Rounds::protectUntilEntryTests() {
  // Behind the test of a value list, only the other values go on to run time.
  for (Specialization &One : Copies.Table.all())
    if (One.Body && !One.Tested.empty())
      for (Argument &Arg : One.function().args())
        One.function().removeParamAttr(Arg.getArgNo(), marks::Jit);
  SmallVector<Constant *> Kept;
  for (Function &F : make_filter_range(Ctx.M, awaitsEntryTest)) {
    protect(F, Protection::UntilEntryTest);
    for (CallBase *Call : directCallsOf(F))
      Call->removeFnAttr(Attribute::AlwaysInline);
    Kept.push_back(&F);
  }
  keepAlive(Ctx.M, Kept, Protection::UntilEntryTest);
}

void Rounds::finish() {
  append_range(Changed, restoreSealedImports(Ctx.M));
  Copies.Said.report(Ctx.M, Client);
  HostLaunches Launches(Copies);
  Launches.rewrite(Ctx.M);
  // A link or the run-time compiler may still make copies of the others.
  for (Function &F : make_filter_range(Ctx.M, hasDemand))
    if (!F.isDeclaration() && !Ctx.isPreLink() &&
        (!awaitsEntryTest(F) || compat::isGPU(Ctx.M)))
      dropUnrollRequests(F);
  restoreAll(Ctx.M, Protection::OpenCopy);
  SmallVector<Function *> Ours = restoreAll(Ctx.M, Protection::Marked);
  for_each(Ctx.M, dropDerivedDemands);
  SmallVector<WeakVH> Restored(Ours.begin(), Ours.end());
  for (Specialization &Copy : Copies.Table.all())
    if (Copy.Body) {
      Ours.push_back(&Copy.function());
      if (Ctx.isPreLink() && hasDemand(Copy.function()))
        Copies.Allowance.store(Copy);
    }
  Ctx.invalidate();
  eraseUnused(Ours);
  if (Ctx.inlines())
    Ctx.run(GlobalDCEPass());
  Launches.report(Ctx.M);
  reportCallsLeft(Ctx.M, Copies, Ctx);
  Ctx.invalidate();
  if (Ctx.isPreLink())
    keepCallsForLink(Ctx.M);
  else
    stopFollowing(Ctx.M);
  if (Ctx.inlines())
    append_range(Changed, mergeTailCycles(Ctx.M, Copies.Table, Client));
  append_range(Changed, Copies.secureFacts(Ctx.M));
  if (!Ctx.isAlone())
    protectUntilEntryTests();

  // What is left may now be treated like any other call.
  for (Function *F : survivors(Restored)) {
    Changed.push_back(F);
    for (CallBase *Call : directCallsOf(*F))
      Changed.push_back(Call->getFunction());
  }
  append_range(Touched, Changed);
  catchUpOnOptimization(Ctx, std::move(Changed));
  if (Ctx.inlines() && !Ctx.hasSequel())
    for (Function *F : survivors(Touched)) {
      tabulateByteTests(*F);
      cutLongBlocks(*F);
    }
}

void reportWithoutSpecializing(const PassContext &Ctx) {
  CompilerHost Client(Ctx);
  Engine Copies(Client, Options::of(Ctx.M));
  reportCallsLeft(Ctx.M, Copies, Ctx);
}

bool SpecializePass::work(const PassContext &Ctx) {
  SmallVector<Function *> Readers = makePromisedConstant(Ctx.M);
  if (!Readers.empty())
    Ctx.reoptimize(SmallVector<WeakVH>(Readers.begin(), Readers.end()));
  if (!protectMarked(Ctx.M)) {
    reportForbiddenWrites(Ctx.M);
    return any_of(Ctx.M.globals(), [](GlobalVariable &One) {
      return One.hasAttribute(marks::ReadOnly);
    });
  }
  restoreAll(Ctx.M, Protection::FromFunctionSpecializer);
  restoreAll(Ctx.M, Protection::UntilSpecializer);
  restoreAll(Ctx.M, CallProtection::Single);
  keepAssemblySingle(Ctx.M);
  if (Ctx.inlines()) {
    limitFramesInRecursions(Ctx.M, limits::FrameInRecursion);
    for (Function &F : make_filter_range(Ctx.M, hasDemand))
      markTailCalls(F, Ctx.functionAnalyses());
  }
  Ctx.invalidate();
  Rounds(Ctx).run();
  reportForbiddenWrites(Ctx.M);
  return true;
}

} // namespace calltailor
