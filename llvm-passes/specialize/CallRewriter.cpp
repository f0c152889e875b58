#include "llvm-passes/specialize/CallRewriter.h"

#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/evaluate/OutlineHandlers.h"
#include "llvm-passes/specialize/ArgumentFacts.h"
#include "llvm-passes/specialize/CheckFacts.h"
#include "llvm-passes/specialize/Explain.h"
#include "llvm-passes/specialize/HandlerCalls.h"
#include "llvm-passes/specialize/HandlerKeys.h"
#include "llvm-passes/specialize/NestedDescriptors.h"
#include "llvm-passes/specialize/Redirect.h"
#include "llvm-passes/specialize/SmallCalls.h"
#include "llvm-passes/specialize/ValueLists.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/LocalCopy.h"
#include "llvm-passes/support/VariableArguments.h"

using namespace llvm;

namespace calltailor {

void CallRewriter::visit(Function &F) {
  if (!F.isDeclaration() && Visited.insert(&F).second)
    Pending.push_back(&F);
}

SmallVector<WeakVH> CallRewriter::rewrite(ArrayRef<Function *> Roots) {
  // What a runaway recursion gives back may serve calls that were refused.
  SmallVector<Function *> Callers(Roots);
  for (bool GaveBack = true; GaveBack;) {
    Visited.clear();
    Refused.clear();
    for (Function *Caller : Callers)
      visit(*Caller);
    SmallCalls.clear();
    for (; !Pending.empty(); linkHandlers())
      for (; !Pending.empty(); Pending.pop_front()) {
        Function &F = *Pending.front();
        if (!hasDemand(F) || !testValueLists(Copies.identify(F)))
          findLinksIn(F);
      }
    GaveBack = dropSurplusCopies();
    sendCalls();
    Copies.Gains.forget();
    for (Specialization *Copy : NewCopies.takeVector())
      if (Copy->Body)
        Callers.push_back(&Copy->function());
  }
  for (auto &[Set, Why] : Refused)
    if (Why && Warned.insert(Set).second)
      reportExhausted(*Set, *Why);
  append_range(Changed, Copies.Evaluation.Prepared.finish([&](Function &F) {
    return Copies.Table.lookUp(F) != nullptr;
  }));
  for (Value *One : Changed)
    if (auto *F = cast_or_null<Function>(One);
        F && isHandler(*F) && F->getReturnType()->isStructTy()) {
      skipUnchangedResults(*F);
      unshareWhereItPays(*F, Copies.Client.analyses());
    }
  return std::exchange(Changed, {});
}

/// Adds what \p Call knows of the demanded arguments. Returns whether that is
/// more than its callee's key says.
static bool addDemandedFacts(CallBase &Call, const Specialization &Callee,
                             const Specialization *Caller, KnownMemory &Memory,
                             const CopyTable &Table, Key &Known) {
  Function &Source = *Callee.Set->Source;
  // In a recursion, an object that changes would do so without end.
  FactWishes Wishes;
  Wishes.MayChange = Memory.Folder.Client.level() != OptimizationLevel::O0 &&
                     !Source.hasOptNone() && !Source.hasMinSize() &&
                     !(Caller && Caller->Set == Callee.Set);
  bool Grew = false;
  for (auto [ArgNo, Position] : enumerate(Callee.originalPositions())) {
    if (!isDemanded(*Callee.function().getArg(ArgNo)))
      continue;
    Argument &Formal = *Source.getArg(Position);
    std::optional<ArgumentFact> Fact =
        findFact(Call, ArgNo, Formal, Memory, Wishes);
    if (Fact && !Memory.Folder.Client.readsProgramMemory() &&
        isAboutState(*Fact, Formal))
      continue;
    if (!Fact && !Known.find(Position) && Caller &&
        hasFailedTest(*Call.getArgOperand(ArgNo), Formal, *Caller))
      Fact = ArgumentFact::unlisted(Position);
    if (!Fact && !Known.find(Position) && Callee.Tested.empty() &&
        enablesTest(*Call.getArgOperand(ArgNo), Formal, Table))
      Fact = ArgumentFact::uniform(Position);
    if (Fact) {
      Known.add(*Fact);
      Grew = true;
    }
  }
  return Grew;
}

/// The key of the copy of \p Target that \p Call can go to, if there is a
/// better one.
std::optional<Key> CallRewriter::keyFor(CallBase &Call, Function &Target,
                                        const Specialization *Caller,
                                        KnownMemory &Memory,
                                        const Follower *Follows) {
  Key Known;
  bool Grew = false, IsCallback = directCallee(Call) != &Target;
  if (hasDemand(Target) && !IsCallback) {
    Specialization &Callee = Copies.identify(Target);
    if (Callee.Set->Refused || !callMatches(Call, Target))
      return std::nullopt;
    Known = Callee.Known;
    Grew = addDemandedFacts(Call, Callee, Caller, Memory, Copies.Table, Known);
    if (Grew && Copies.Follows && !Callee.isCopy() && !Target.hasOptNone())
      addEndsOfData(Call, *Callee.Set->Source, Known, Memory);
    // What follows must leave the budget to the marks.
    if (Copies.Allowance.room(*Callee.Set) <=
        Copies.Allowance.MaxClones / 4 * 3)
      Follows = nullptr;
  }
  Grew |= Follows && Follows->addFacts(Call, Target, Known, /*HasReason=*/Grew);
  if (!Grew || Copies.identify(Target).Set->Refused)
    return std::nullopt;
  const CopySet &Set = *Copies.identify(Target).Set;
  Known.KeepsSignature = Call.isMustTailCall() || IsCallback;
  if (Target.isVarArg() && !Copies.identify(Target).isCopy() &&
      !Known.KeepsSignature && !Set.HasMustTail && !Target.hasOptNone() &&
      Copies.Client.level() != OptimizationLevel::O0)
    Known.VariableTypes = variableTypesOf(Call, Target);
  return Known;
}

/// A copy that is made before its data can be read would not be evaluated.
static bool waitsForLink(CallBase &Call, const Key &Known, Engine &Copies) {
  Function &Callee = *directCallee(Call);
  return hasDemand(Callee) && !Copies.identify(Callee).isCopy() &&
         !Callee.hasOptNone() && !needsConstant(Call) &&
         any_of(Known.facts(),
                [&](const ArgumentFact &Fact) {
                  return needsForeignData(Fact, *Callee.getArg(Fact.ArgNo),
                                          Copies);
                }) &&
         !needsConstants(Callee);
}

/// Takes out of \p Known what must wait for the link, and the data of a call
/// that should stay small. Returns whether a copy is still wanted.
bool CallRewriter::trimKey(Key &Known, CallBase &Call, Function &Target,
                           KnownMemory &Memory, std::optional<ColdCode> &Cold,
                           bool HasConstants) {
  Function &F = *Call.getFunction();
  if (waitsForLink(Call, Known, Copies)) {
    Call.addFnAttr(Attribute::get(F.getContext(), marks::Follows));
    return false;
  }
  // What follows from a copy was weighed with that.
  if (!Copies.WeighsSize || &Target != directCallee(Call) ||
      (HasConstants && !hasDemand(Target) && !F.hasOptSize()))
    return true;
  if (!Cold)
    Cold.emplace(F, Copies.Client.analyses(), /*HasCounts=*/!HasConstants);
  Specialization &Callee = Copies.identify(Target);
  if (!Cold->whySmall(Call) || !dropData(Known, Call, Callee, Memory))
    return true;
  SmallCalls.push_back(&Call);
  return Known.facts().size() != Callee.Known.facts().size();
}

void CallRewriter::findLinksIn(Function &F) {
  Host &Client = Copies.Client;
  Specialization *Caller = Copies.Table.lookUp(F);
  bool HasConstants =
      Copies.Follows && Caller && !F.hasOptNone() && !F.hasMinSize() &&
      any_of(Caller->Known.facts(),
             [](const ArgumentFact &Fact) { return Fact.C != nullptr; });
  if (HasConstants && guessNestedDescriptors(*Caller))
    Client.invalidate(F);
  std::optional<KnownMemory> Memory;
  std::optional<Follower> Follows;
  std::optional<ColdCode> Cold;
  SmallVector<Request, 0> Requests;
  for (CallBase *Call : realCallsIn(F)) {
    Function *Target = directCallee(*Call);
    bool MayFollow = HasConstants || (Copies.Follows && comesFromCopy(*Call));
    if (Target && isFallback(*Target))
      visit(*Target);
    if (!Target || isFallback(*Target) ||
        !(MayFollow || hasDemand(*Target) || isHandler(*Target)))
      continue;
    if (!Memory)
      Memory.emplace(F, ConstantFolder(F, Client),
                     Caller ? Caller->argumentContents() : ArgumentContents());
    if (isHandler(*Target)) {
      if (!Copies.identify(*Target).isCopy())
        Requests.push_back(
            {Call, &Copies.identify(*Target),
             HasConstants ? fullKeyOf(*Call, *Memory, Copies.Gains) : Key()});
      continue;
    }
    if (MayFollow && !Follows)
      Follows.emplace(Copies, *(Caller = &Copies.identify(F)), *Memory);
    Function *Followed = MayFollow ? Follows->targetOf(*Call) : nullptr;
    Target = Followed ? Followed : Target;
    std::optional<Key> Known =
        keyFor(*Call, *Target, Caller, *Memory, Followed ? &*Follows : nullptr);
    if (Known && trimKey(*Known, *Call, *Target, *Memory, Cold, HasConstants))
      Requests.push_back({Call, &Copies.identify(*Target), std::move(*Known)});
    else if (hasDemand(*Target))
      visit(*Target);
    else if (HasConstants && Client.awaitsLink() &&
             Follows->mayFollowAtLink(*Call))
      followAtLink(*Call, *Caller, Copies);
    else if (HasConstants && Target == directCallee(*Call))
      noteDataLeft(*Call, *Caller, Copies);
  }

  if (!Requests.empty())
    Memory->Accesses.relyOnAnswers();
  for (Request &R :
       Copies.Checks ? MutableArrayRef(Requests) : MutableArrayRef<Request>())
    checkFacts(*R.Call, *R.Callee, R.Known, *Memory);
  for (Request &R : Requests)
    if (isHandler(R.Callee->function()))
      HandlerCalls[&R.Callee->function()].push_back(std::move(R));
    else
      link(R);
}

void CallRewriter::link(const Request &Wanted) {
  Function &Caller = *Wanted.Call->getFunction();
  Specialization *Copy =
      Wanted.Known.facts().empty()
          ? nullptr
          : request(*Wanted.Callee, Wanted.Known, Copies.Table.lookUp(Caller));
  if (Copy)
    Links[&Caller].push_back({Wanted.Call, Wanted.Callee, Copy});
  else
    visit(Wanted.Callee->function());
}

void CallRewriter::linkHandlers() {
  for (auto &[Handler, Calls] : HandlerCalls.takeVector()) {
    coarsen(SmallVector<Key *>(
                map_range(Calls, [](Request &R) { return &R.Known; })),
            *Handler, Copies.Gains);
    for (const Request &R : Calls)
      link(R);
  }
}

Specialization *CallRewriter::request(Specialization &From, const Key &Known,
                                      const Specialization *Requester,
                                      Purpose For) {
  Engine::Result Got =
      Copies.specialize(From.function(), Known, Requester, For);
  if (!Got.Copy) {
    Refused.insert({From.Set, Got.Why});
    return nullptr;
  }
  if (Got.IsNew) {
    if (From.Set->Copies.size() == 1 && !Copies.Follows)
      reportStoppedConstants(*Got.Copy, Copies.Client);
    noteWritableData(*Got.Copy, Copies);
    NewCopies.insert(Got.Copy);
    Changed.push_back(&Got.Copy->function());
  }
  visit(Got.Copy->function());
  return Got.Copy;
}

/// Cuts a recursion that ran out of budget back to its first few copies.
/// Returns whether any copy went.
bool CallRewriter::dropSurplusCopies() {
  SmallVector<Function *> Reached;
  for (auto &[Caller, Calls] : Links) {
    Specialization *Requester = Copies.Table.lookUp(*Caller);
    erase_if(Calls, [&](const Link &One) {
      return One.Call && NewCopies.contains(One.Copy) &&
             Copies.Allowance.isSurplus(*One.Copy, Requester);
    });
    if (!NewCopies.contains(Requester))
      Reached.push_back(Caller);
  }
  SmallPtrSet<Specialization *, 32> Needed;
  while (!Reached.empty())
    for (const Link &One : Links.lookup(Reached.pop_back_val()))
      if (NewCopies.contains(One.Copy) && Needed.insert(One.Copy).second)
        Reached.push_back(&One.Copy->function());

  SmallVector<Function *> Surplus;
  for (Specialization *Copy : NewCopies) {
    if (Needed.contains(Copy))
      continue;
    Surplus.push_back(&Copy->function());
    Copies.Allowance.refund(*Copy);
    Copies.Client.analyses().clear(Copy->function(), "");
    Copy->function().dropAllReferences();
  }
  Links.remove_if([](auto &Entry) { return Entry.first->isDeclaration(); });
  for (Function *F : Surplus)
    F->eraseFromParent();
  return !Surplus.empty();
}

void CallRewriter::sendCalls() {
  for (auto &[Caller, Calls] : Links.takeVector()) {
    // A copy has got its own count by now, from the callers before it.
    erase_if(Calls, [](const Link &One) { return !One.Call; });
    SmallVector<uint64_t> Counts(map_range(Calls, [&](const Link &One) {
      return profileCountOf(*One.Call, Copies.Client.analyses()).value_or(0);
    }));
    for (auto [One, Count] : zip_equal(Calls, Counts)) {
      moveEntryCount(One.Callee->function(), One.Copy->function(), Count);
      send(*One.Call, *One.Callee, *One.Copy);
    }
    Copies.Client.invalidate(*Caller);
    Changed.push_back(Caller);
  }
}

void CallRewriter::send(CallBase &Call, const Specialization &From,
                        Specialization &To) {
  Specialization *Caller = Copies.Table.lookUp(*Call.getFunction());
  if (Caller)
    Caller->Callees.push_back(&To);
  Copies.Said.note(Call, Caller, To, Copies.Client, continuesFollowing(Call));
  Call.removeFnAttr(marks::Follows);
  if (directCallee(Call) != &From.function()) { // It is called back.
    Call.replaceUsesOfWith(&From.function(), &To.function());
    return;
  }
  SmallVector<unsigned> Kept;
  for (auto [ArgNo, Position] : enumerate(From.originalPositions()))
    if (To.Known.passes(Position))
      Kept.push_back(ArgNo);
  redirect(Call, To.function(), Kept);
}

/// Turns \p Tester into the test of its open value lists, if it has any.
bool CallRewriter::testValueLists(Specialization &Tester) {
  CopySet &Set = *Tester.Set;
  Function &F = Tester.function();
  if (!Set.Source->hasMetadata(marks::ValueLists) ||
      Set.Original->isDeclarationForLinker() || marks::isStub(F) ||
      !ListsHandled.insert(&Tester).second)
    return false;
  uint64_t Room = Copies.Allowance.room(Set);
  ListTest Plan = planListTest(Tester, Room);
  if (Plan.Lists.empty())
    return false;
  if (MaybeRefusal Why = whyNotTestLists(F, Plan)) {
    Copies.Client.reportMissed(F, F, "does not test its listed values", *Why);
    return false;
  }
  std::string Limit = std::to_string(Copies.Allowance.MaxClones);
  if (Plan.IsCut && Warned.insert(&Set).second)
    reportExhausted(Set, {Reason::TooManyCombinations, Limit});
  if (Room == 0)
    return false;
  if (!Plan.TestsEachAlone)
    Copies.Client.reportMissed(F, F, "tests its lists only together",
                               {Reason::MixedCombinations, Limit});
  if (Set.Source == &F) {
    Set.Source = makeLocalCopy(F, F.getName() + CopySuffix);
    F.setMetadata(marks::ValueLists, nullptr);
  }

  for (const ListTest::List &One : Plan.Lists)
    if (!One.Values.empty())
      Tester.Tested.push_back(One.Position);
  // The copies are made first, since making one may look into the tester.
  std::map<Key, Specialization *> Targets;
  for (const ListOutcome &One : outcomesOf(Tester, Plan)) {
    // The copies stand in the tester's place, so they are no recursion.
    Specialization *Copy =
        request(Tester, One.Known, Tester.Requester, One.For);
    Targets[One.Known] = Copy ? Copy
                              : request(Tester, unlistedKey(Tester, Plan),
                                        Tester.Requester, Purpose::Fallback);
  }
  // The profile does not say which values came, so each gets an equal share.
  std::optional<Function::ProfileCount> Entries = F.getEntryCount();
  for (auto &[Call, Known] : buildListTest(Tester, Plan)) {
    Specialization &Copy = *Targets.at(Known);
    if (std::optional<Function::ProfileCount> Own =
            Copy.function().getEntryCount();
        Own && Entries)
      Copy.function().setEntryCount(
          Own->getCount() + divideCeil(Entries->getCount(), Targets.size()));
    send(*Call, Tester, Copy);
    Links[&F].push_back({nullptr, &Tester, &Copy});
  }
  Copies.Client.invalidate(F);
  Copies.Gains.forget();
  return true;
}

} // namespace calltailor
