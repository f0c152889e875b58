#include "llvm-passes/specialize/CallRewriter.h"

#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/specialize/ArgumentFacts.h"
#include "llvm-passes/specialize/Explain.h"
#include "llvm-passes/specialize/Redirect.h"
#include "llvm-passes/specialize/ValueLists.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/LocalCopy.h"

#include "llvm/Analysis/BlockFrequencyInfo.h"

using namespace llvm;

namespace calltailor {

void CallRewriter::visit(Function &F) {
  if (!F.isDeclaration() && Visited.insert(&F).second)
    Pending.push_back(&F);
}

SmallVector<WeakVH> CallRewriter::rewrite(ArrayRef<Function *> Roots) {
  Visited.clear();
  for (Function *Root : Roots)
    visit(*Root);
  for (; !Pending.empty(); Pending.pop_front()) {
    Function &F = *Pending.front();
    if (!hasDemand(F) || !testValueLists(Copies.identify(F)))
      rewriteCallsIn(F);
  }
  return std::exchange(Changed, {});
}

/// The key of the copy that \p Call can go to, if it says more than its
/// callee's.
static std::optional<Key> keyFor(CallBase &Call, const Specialization &Callee,
                                 const Specialization *Caller,
                                 KnownMemory &Memory) {
  if (Callee.Set->Refused || !callMatches(Call, Callee.function()))
    return std::nullopt;
  Key Known = Callee.Known;
  Known.KeepsSignature = Call.isMustTailCall();
  bool Grew = false;
  for (auto [ArgNo, Position] : enumerate(Callee.originalPositions())) {
    if (!isDemanded(*Callee.function().getArg(ArgNo)))
      continue;
    Argument &Formal = *Callee.Set->Source->getArg(Position);
    std::optional<ArgumentFact> Fact = findFact(Call, ArgNo, Formal, Memory);
    if (!Fact && !Known.find(Position) && Caller &&
        hasFailedTest(*Call.getArgOperand(ArgNo), Formal, *Caller))
      Fact = ArgumentFact{Position, ArgumentFact::Kind::Unlisted};
    if (Fact) {
      Known.add(*Fact);
      Grew = true;
    }
  }
  return Grew ? std::optional(Known) : std::nullopt;
}

void CallRewriter::rewriteCallsIn(Function &F) {
  struct Request {
    CallBase *Call;
    Specialization *Callee;
    Key Known;
    uint64_t ProfileCount;
  };
  Host &Client = Copies.Client;
  Specialization *Caller = Copies.Table.lookUp(F);
  std::optional<KnownMemory> Memory;
  SmallVector<Request, 0> Requests;
  for (CallBase *Call : realCallsIn(F)) {
    Function *Target = directCallee(*Call);
    if (!Target || !hasDemand(*Target))
      continue;
    if (!Memory)
      Memory.emplace(F, ConstantFolder(F, Client),
                     Caller ? Caller->argumentContents() : ArgumentContents());
    Specialization &Callee = Copies.identify(*Target);
    std::optional<Key> Known = keyFor(*Call, Callee, Caller, *Memory);
    if (!Known) {
      visit(*Target);
      continue;
    }
    std::optional<uint64_t> Count;
    if (F.getEntryCount())
      Count = Client.analyses()
                  .getResult<BlockFrequencyAnalysis>(F)
                  .getBlockProfileCount(Call->getParent());
    Requests.push_back({Call, &Callee, std::move(*Known), Count.value_or(0)});
  }

  bool Redirected = false;
  for (Request &R : Requests) {
    Specialization *Copy = request(*R.Callee, R.Known, Caller);
    if (!Copy) {
      visit(R.Callee->function());
      continue;
    }
    moveEntryCount(R.Callee->function(), Copy->function(), R.ProfileCount);
    send(*R.Call, *R.Callee, *Copy);
    Redirected = true;
  }
  if (Redirected) {
    Client.invalidate(F);
    Changed.push_back(&F);
  }
}

Specialization *CallRewriter::request(Specialization &From, const Key &Known,
                                      const Specialization *Requester) {
  Engine::Result Got = Copies.specialize(From.function(), Known, Requester);
  if (Got.Why && Warned.insert(From.Set).second)
    reportExhausted(*From.Set, *Got.Why);
  if (Got.IsNew) {
    if (From.Set->Copies.size() == 1)
      reportStoppedConstants(*Got.Copy, Copies.Client);
    Changed.push_back(&Got.Copy->function());
  }
  return Got.Copy;
}

void CallRewriter::send(CallBase &Call, const Specialization &From,
                        Specialization &To) {
  reportSpecialized(Call, To, Copies.Client);
  SmallVector<unsigned> Kept;
  for (auto [ArgNo, Position] : enumerate(From.originalPositions()))
    if (To.Known.passes(Position))
      Kept.push_back(ArgNo);
  redirect(Call, To.function(), Kept);
  visit(To.function());
}

/// Turns \p Tester into the test of its first open value list, if it has one.
bool CallRewriter::testValueLists(Specialization &Tester) {
  CopySet &Set = *Tester.Set;
  Function &F = Tester.function();
  if (!Set.Source->hasMetadata(marks::ValueLists) ||
      !ListsHandled.insert(&Tester).second)
    return false;
  SmallVector<unsigned> Positions = Tester.originalPositions();
  const auto *Open = find_if(Positions, [&](unsigned Position) {
    return !Tester.Known.find(Position) &&
           !marks::valueList(*Set.Source->getArg(Position)).empty();
  });
  if (Open == Positions.end() || Set.Original->isDeclarationForLinker())
    return false;
  if (MaybeRefusal Why = whyNotTestLists(F)) {
    Copies.Client.reportMissed(F, F, "does not test its listed values", *Why);
    return false;
  }
  if (Set.Source == &F) {
    Set.Source = makeLocalCopy(F, F.getName() + CopySuffix);
    F.setMetadata(marks::ValueLists, nullptr);
  }

  SmallVector<Constant *> Values;
  SmallVector<Specialization *> Targets;
  auto Add = [&](ArgumentFact::Kind Is, Constant *Value) {
    Key Known = Tester.Known;
    Known.KeepsSignature = false;
    Specialization *Copy =
        request(Tester, Known.add({*Open, Is, Value}), &Tester);
    if (Copy)
      Targets.push_back(Copy);
    return Copy != nullptr;
  };
  for (Constant *Value : marks::valueList(*Set.Source->getArg(*Open)))
    if (Add(ArgumentFact::Kind::Value, Value))
      Values.push_back(Value);
  if (Values.empty())
    return false;
  Add(ArgumentFact::Kind::Unlisted, nullptr);

  // The profile does not say which values came, so each gets an equal share.
  std::optional<Function::ProfileCount> Entries = F.getEntryCount();
  Argument &Tested = *F.getArg(Open - Positions.begin());
  for (auto [Call, Target] :
       zip_equal(buildDispatcher(Tested, Values, Set.HasMustTail), Targets)) {
    if (std::optional<Function::ProfileCount> Own =
            Target->function().getEntryCount();
        Own && Entries)
      Target->function().setEntryCount(
          Own->getCount() + divideCeil(Entries->getCount(), Targets.size()));
    send(*Call, Tester, *Target);
  }
  Copies.Client.invalidate(F);
  Changed.push_back(&F);
  return true;
}

} // namespace calltailor
