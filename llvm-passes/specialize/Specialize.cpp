// Specialize.cpp: sends calls with constant marked arguments to copies, until
// the copies and what is inlined into them ask for no more.
// Invariant: a copy acts as its original would with those constants, and the
// original keeps its symbol and signature, so unmarked callers still link.
#include "llvm-passes/specialize/Specialize.h"

#include "common/IRMarks.h"
#include "common/Options.h"
#include "llvm-passes/evaluate/Evaluate.h"
#include "llvm-passes/specialize/CopyTable.h"
#include "llvm-passes/specialize/Decide.h"
#include "llvm-passes/specialize/Dispatch.h"
#include "llvm-passes/specialize/Explain.h"
#include "llvm-passes/specialize/HoldMarked.h"
#include "llvm-passes/specialize/Instantiate.h"
#include "llvm-passes/specialize/Redirect.h"
#include "llvm-passes/specialize/TailCycles.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/DeadFunctions.h"
#include "llvm-passes/support/Hold.h"
#include "llvm-passes/support/InlineAssembly.h"
#include "llvm-passes/support/LocalCopy.h"
#include "llvm-passes/support/StackFrame.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/IPO/ElimAvailExtern.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/IPO/GlobalOpt.h"
#include "llvm/Transforms/IPO/SCCP.h"

using namespace llvm;

namespace calltailor {
namespace {

/// How often inlining may uncover new constants before the rest is reported.
constexpr unsigned MaxRounds = 8;

/// A call that can go to a copy.
struct Request {
  CallBase *Call;
  Variant *Callee;
  Bindings Bound;
  uint64_t ProfileCount;
};

class Specializer {
public:
  explicit Specializer(const Stage &S)
      : S(S), Table(S, Options::of(S.M).MaxClones) {}

  void run() {
    for (unsigned Round = 1; runRound() && S.inlines() && Round < MaxRounds;
         ++Round) {
      keepBindings();
      Table.endRound();
      S.reoptimize(std::exchange(Changed, {}));
      evaluateInlinedLoops();
    }
    finish();
  }

private:
  bool runRound();
  void visit(Function &F);
  void scan(Function &Caller);
  std::optional<Bindings> decide(CallBase &Call, const Variant &Callee,
                                 const Variant *Caller, KnownValues &Known);
  Variant *copyFor(Family &Of, const Bindings &Bound, bool KeepSignature,
                   const Variant *Requester);
  void simplify(Variant &Copy);
  void send(CallBase &Call, const Variant &From, Variant &To);
  bool dispatch(Variant &V);
  void keepBindings();
  void evaluateInlinedLoops();
  void keepRecursionsLoops();
  void finish();

  const Stage &S;
  CopyTable Table;
  std::deque<Function *> Pending;
  SmallPtrSet<Function *, 32> Visited;
  SmallVector<WeakVH> Changed;
  SmallPtrSet<const Variant *, 8> ListsHandled;
  SmallPtrSet<const Family *, 4> Warned;
  SmallVector<Function *> SparePatterns;
  LoopEvaluator Loops{S, SpecializeReport};
};

} // namespace

/// A general body that nothing will call must not ask for copies of its own.
static bool isNeededOnlyIfCalled(Function &F) {
  F.removeDeadConstantUsers();
  return marks::hasMarkedParameter(F) && F.isDiscardableIfUnused() &&
         all_of(F.uses(), [](Use &U) {
           auto *Call = dyn_cast<CallBase>(U.getUser());
           return Call ? Call->isCallee(&U) : isKeeper(*U.getUser());
         });
}

void Specializer::visit(Function &F) {
  if (!F.isDeclaration() && Visited.insert(&F).second)
    Pending.push_back(&F);
}

bool Specializer::runRound() {
  Visited.clear();
  for (Function &F : S.M)
    if (!isNeededOnlyIfCalled(F))
      visit(F);
  for (; !Pending.empty(); Pending.pop_front()) {
    Function &F = *Pending.front();
    Variant *V = Table.variantOf(F);
    if (!V || !dispatch(*V))
      scan(F);
  }
  return !Changed.empty();
}

/// Whether \p Actual has already failed the test for every value in \p List.
static bool isUnlisted(Value &Actual, ArrayRef<Constant *> List,
                       const Variant *Caller) {
  auto *Arg = dyn_cast<Argument>(&Actual);
  if (!Arg || !Caller || List.empty() || Caller->Bound.empty())
    return false;
  unsigned Position = Caller->originalPositions()[Arg->getArgNo()];
  const Binding *B = bindingOf(Caller->Bound, Position);
  if (!B || B->Is != Binding::Kind::Unlisted)
    return false;
  SmallVector<Constant *> Tested =
      marks::valueList(*Caller->Of->Pattern->getArg(Position));
  return all_of(List, [&](Constant *C) { return is_contained(Tested, C); });
}

std::optional<Bindings> Specializer::decide(CallBase &Call,
                                            const Variant &Callee,
                                            const Variant *Caller,
                                            KnownValues &Known) {
  if (Callee.Of->Refusal || whyNotRedirect(Call, Callee.function()))
    return std::nullopt;
  Bindings Bound = Callee.Bound;
  bool Grew = false;
  for (auto [ArgNo, Position] : enumerate(Callee.originalPositions())) {
    if (!marks::isMarked(*Callee.function().getArg(ArgNo)))
      continue;
    Argument &Formal = *Callee.Of->Pattern->getArg(Position);
    std::optional<Binding> New = bindArgument(Call, ArgNo, Formal, Known);
    if (!New && !bindingOf(Bound, Position) &&
        isUnlisted(*Call.getArgOperand(ArgNo), marks::valueList(Formal),
                   Caller))
      New = Binding{Position, Binding::Kind::Unlisted};
    if (New) {
      bind(Bound, *New);
      Grew = true;
    }
  }
  return Grew ? std::optional(Bound) : std::nullopt;
}

void Specializer::scan(Function &F) {
  Variant *Caller = Table.variantOf(F);
  std::optional<KnownValues> Known;
  SmallVector<Request> Requests;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    Function *Target = Call ? directCallee(*Call) : nullptr;
    if (!Target || !marks::hasMarkedParameter(*Target))
      continue;
    if (!Known)
      Known.emplace(F, S.folderFor(F),
                    Caller ? Caller->argumentContents() : ArgumentContents());
    Variant &Callee = *Table.variantOf(*Target);
    std::optional<Bindings> Bound = decide(*Call, Callee, Caller, *Known);
    if (!Bound) {
      visit(*Target);
      continue;
    }
    std::optional<uint64_t> Count;
    if (F.getEntryCount())
      Count = S.functionAnalyses()
                  .getResult<BlockFrequencyAnalysis>(F)
                  .getBlockProfileCount(Call->getParent());
    Requests.push_back({Call, &Callee, std::move(*Bound), Count.value_or(0)});
  }

  bool Redirected = false;
  for (Request &R : Requests) {
    Variant *Copy =
        copyFor(*R.Callee->Of, R.Bound, R.Call->isMustTailCall(), Caller);
    if (!Copy) {
      visit(R.Callee->function());
      continue;
    }
    moveEntryCount(R.Callee->function(), Copy->function(), R.ProfileCount);
    send(*R.Call, *R.Callee, *Copy);
    Redirected = true;
  }
  if (Redirected) {
    S.invalidate(F);
    Changed.push_back(&F);
  }
}

void Specializer::send(CallBase &Call, const Variant &From, Variant &To) {
  reportSpecialized(Call, To);
  SmallVector<unsigned> Taken = To.originalPositions(), Kept;
  for (auto [ArgNo, Position] : enumerate(From.originalPositions()))
    if (is_contained(Taken, Position))
      Kept.push_back(ArgNo);
  redirect(Call, To.function(), Kept);
  visit(To.function());
}

Variant *Specializer::copyFor(Family &Of, const Bindings &Bound,
                              bool KeepSignature, const Variant *Requester) {
  auto [Copy, IsNew] = Table.copyFor(Of, Bound, KeepSignature, Requester);
  if (!Copy && Warned.insert(&Of).second)
    reportExhausted(Of);
  if (IsNew) {
    if (Of.Copies.size() == 1)
      reportStoppedConstants(*Copy);
    simplify(*Copy);
    Table.charge(*Copy);
    Changed.push_back(&Copy->function());
  }
  return Copy;
}

void Specializer::simplify(Variant &Copy) {
  Function &F = Copy.function();
  ArgumentContents Contents = Copy.argumentContents();
  hideArrayLengths(F);
  if (!S.optimizes() || F.hasOptNone()) {
    foldUnoptimized(F, Contents, S.folderFor(F));
    revealSmallArrayLengths(F);
    return;
  }
  S.folderFor(F).splitMultiplyAdds(F);
  S.propagate(F);
  for (Argument &Arg : F.args())
    if (Constant *Bytes = Contents.lookup(&Arg).Bytes)
      foldLoadsThrough(Arg, *Bytes, S.folderFor(F));
  if (revealSmallArrayLengths(F))
    S.propagate(F);
  Loops.evaluate(F);
  S.fold(F);
  Loops.evaluate(F);
}

/// Turns \p V into the test of its first open value list, if it has one.
bool Specializer::dispatch(Variant &V) {
  Family &Of = *V.Of;
  Function &F = V.function();
  if (!Of.Pattern->hasMetadata(marks::ValueLists) ||
      !ListsHandled.insert(&V).second)
    return false;
  SmallVector<unsigned> Positions = V.originalPositions();
  const auto *Open = find_if(Positions, [&](unsigned Position) {
    return !bindingOf(V.Bound, Position) &&
           !marks::valueList(*Of.Pattern->getArg(Position)).empty();
  });
  if (Open == Positions.end() || isBorrowed(*Of.Original))
    return false;
  if (std::optional<StringRef> Reason = whyNotDispatch(F)) {
    SpecializeReport.missed(F, F, "does not test its listed values", *Reason);
    return false;
  }
  if (Of.Pattern == &F) {
    Of.Pattern = makeLocalCopy(F, F.getName() + CopySuffix);
    SparePatterns.push_back(Of.Pattern);
    F.setMetadata(marks::ValueLists, nullptr);
  }

  SmallVector<Constant *> Values;
  SmallVector<Variant *> Targets;
  auto Add = [&](Binding::Kind Is, Constant *Value) {
    Bindings Bound = V.Bound;
    bind(Bound, {*Open, Is, Value});
    Variant *Copy = copyFor(Of, Bound, V.KeepsSignature && Of.HasMustTail, &V);
    if (Copy)
      Targets.push_back(Copy);
    return Copy != nullptr;
  };
  for (Constant *Value : marks::valueList(*Of.Pattern->getArg(*Open)))
    if (Add(Binding::Kind::Value, Value))
      Values.push_back(Value);
  if (Values.empty())
    return false;
  Add(Binding::Kind::Unlisted, nullptr);

  // The profile does not say which values came, so each gets an equal share.
  std::optional<Function::ProfileCount> Entries = F.getEntryCount();
  Argument &Tested = *F.getArg(Open - Positions.begin());
  for (auto [Call, Target] :
       zip_equal(buildDispatcher(Tested, Values, Of.HasMustTail), Targets)) {
    if (std::optional<Function::ProfileCount> Own =
            Target->function().getEntryCount();
        Own && Entries)
      Target->function().setEntryCount(
          Own->getCount() + divideCeil(Entries->getCount(), Targets.size()));
    send(*Call, V, *Target);
  }
  S.invalidate(F);
  Changed.push_back(&F);
  return true;
}

/// The table compares constants by address and copies from patterns, so none of
/// them may go while the inliner runs.
void Specializer::keepBindings() {
  SmallVector<Constant *> Kept(SparePatterns.begin(), SparePatterns.end());
  for (Variant &V : Table.variants()) {
    for (const Binding &B : V.Bound)
      if (B.C)
        Kept.push_back(B.C);
    if (V.Body && marks::hasMarkedParameter(V.function()))
      Kept.push_back(&V.function());
  }
  keepAlive(S.M, Kept, SpecializeOwner);
}

/// Inlining may have brought a loop and its constant data together.
void Specializer::evaluateInlinedLoops() {
  for (Variant &V : Table.variants())
    if (V.Body && !V.Bound.empty() && Loops.evaluate(V.function()))
      Changed.push_back(&V.function());
}

void Specializer::keepRecursionsLoops() {
  SmallVector<Sibling, 0> Siblings;
  for (Variant &V : Table.variants())
    if (V.Body && !V.Of->Copies.empty())
      Siblings.push_back({&V.function(), V.originalPositions()});
  append_range(Changed, mergeTailCycles(S, Siblings));
}

/// TailCallElim makes a function write to what it gets by value, but leaves it
/// read-only. IPSCCP would then hand it its caller's object in place of its
/// own.
static void admitWritesToOwnArguments(Module &M) {
  PointerUseCache Uses;
  for (Function &F : M)
    if (F.onlyReadsMemory() && any_of(F.args(), [&](Argument &Arg) {
          return Arg.hasByValAttr() && !Uses.of(Arg).Writes.empty();
        }))
      F.setMemoryEffects(F.getMemoryEffects() | MemoryEffects::argMemOnly());
}

void Specializer::finish() {
  SmallVector<WeakVH> Released;
  append_range(Released, releaseMarked(S.M));
  SmallVector<Function *> Ours = survivors(Released);
  for (Variant &V : Table.variants())
    if (V.Body)
      Ours.push_back(&V.function());
  S.invalidate();
  eraseUnused(Ours);
  if (S.inlines())
    S.run(GlobalDCEPass());
  reportCallsLeft(S, Table);
  if (S.inlines())
    keepRecursionsLoops();

  // What is left may now be treated like any other call.
  for (Function *F : survivors(Released)) {
    Changed.push_back(F);
    for (CallBase *Call : directCallsOf(*F))
      Changed.push_back(Call->getFunction());
  }
  if (S.inlines()) {
    admitWritesToOwnArguments(S.M);
    S.run(IPSCCPPass(IPSCCPOptions(/*AllowFuncSpec=*/false)));
    S.run(GlobalOptPass());
    // The inliner misjudges an array whose length has just become constant.
    for (Function &F : S.M)
      if (!F.isDeclaration() && any_of(F.getEntryBlock(), [](Instruction &I) {
            auto *Slot = dyn_cast<AllocaInst>(&I);
            return Slot && Slot->isStaticAlloca() && Slot->isArrayAllocation();
          }))
        Changed.push_back(&F);
  }
  S.reoptimize(Changed);
  if (S.inlines() && marks::nextLink(S.M) == marks::NextLink::None)
    S.run(EliminateAvailableExternallyPass());
}

bool specialize(const Stage &S) {
  if (!holdMarked(S))
    return false;
  keepAssemblySingle(S.M);
  if (S.inlines())
    limitFramesInRecursions(S.M, MaxFrameInRecursion);
  S.invalidate();
  Specializer(S).run();
  return true;
}

} // namespace calltailor
