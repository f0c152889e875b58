#include "llvm-passes/specialize/Follow.h"

#include "common/Limits.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/specialize/ArgumentFacts.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/DeadFunctions.h"
#include "llvm-passes/support/References.h"

#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace calltailor {

bool isWorthKnowing(Constant &C) {
  return !C.getType()->isPointerTy() || C.isNullValue() || isa<Function>(C) ||
         pointsToData(C);
}

Follower::Follower(Engine &Copies, const Specialization &Caller,
                   KnownMemory &Memory)
    : Copies(Copies), Caller(Caller), Memory(Memory) {
  // A block's frequency would call most of a long interpreted program cold.
  Function &F = Caller.function();
  auto &Odds = Copies.Client.analyses().getResult<BranchProbabilityAnalysis>(F);
  for (SmallVector<const BasicBlock *> Pending{&F.getEntryBlock()};
       !Pending.empty();) {
    const BasicBlock *Block = Pending.pop_back_val();
    if (!Warm.insert(Block).second)
      continue;
    for (auto [Index, Next] : enumerate(successors(Block)))
      if (Odds.getEdgeProbability(Block, Index) * succ_size(Block) >
          BranchProbability(1, limits::ColdEdge))
        Pending.push_back(Next);
  }
}

bool Follower::isWarm(CallBase &Call) const {
  return Warm.contains(Call.getParent()) && !Call.hasFnAttr(Attribute::Cold) &&
         !Call.doesNotReturn();
}

bool Follower::mayFollowAtLink(CallBase &Call) const {
  if (!mayGetBody(Call, Copies.Client) || !isWarm(Call) ||
      !callMatches(Call, *directCallee(Call)))
    return false;
  return any_of(directCallee(Call)->args(), [&](Argument &Formal) {
    Value &Actual = *Call.getArgOperand(Formal.getArgNo());
    if (Constant *C = Memory.constantOf(Actual))
      return isWorthKnowing(*C) && !isLiteral(Formal);
    if (!Actual.getType()->isPointerTy())
      return false;
    Pointee From = pointeeOf(Actual, Call.getDataLayout());
    int64_t Size = std::min(Memory.sizeOf(*From.Base) - From.Offset,
                            limits::OwnObjectSize);
    return From.Offset >= 0 && Size > 0 &&
           Memory.before(Call, From, Size).hasValues();
  });
}

Function *Follower::targetOf(CallBase &Call) const {
  Function *Target = directCallee(Call);
  if (!Target || !callMatches(Call, *Target) ||
      !(isWarm(Call) || continuesFollowing(Call)))
    return nullptr;
  for (unsigned ArgNo : seq(Call.arg_size()))
    if (Argument *Formal = callbackParameter(Call, ArgNo))
      Target = Formal->getParent();
  // A copy has already got what followed, and its callers may have dropped
  // stores.
  const Specialization *Known = Copies.Table.lookUp(*Target);
  return Target->isDeclaration() || Target->hasOptNone() ||
                 Target->hasMinSize() || !Copies.Client.mayInline(*Target) ||
                 (Known && Known->isCopy())
             ? nullptr
             : Target;
}

/// Whether all calls outside copies pass a constant, so that no mark is behind
/// it.
bool Follower::isLiteral(Argument &Formal) const {
  bool IsCalled = false;
  for (Use &U : Formal.getParent()->uses()) {
    auto *Call = dyn_cast<CallBase>(U.getUser());
    if (isKeepAliveUse(*U.getUser()))
      continue;
    if (!Call || !Call->isCallee(&U) || Formal.getArgNo() >= Call->arg_size())
      return false;
    if (const Specialization *From = Copies.Table.lookUp(*Call->getFunction());
        (From && From->isCopy()) || comesFromCopy(*Call))
      continue;
    if (!isa<Constant>(Call->getArgOperand(Formal.getArgNo())))
      return false;
    IsCalled = true;
  }
  return IsCalled;
}

std::optional<ArgumentFact> Follower::factFor(CallBase &Call, unsigned ArgNo,
                                              Argument &Formal) const {
  Payoffs &Gains = Copies.Gains;
  Constant *C = Formal.hasByValAttr()
                    ? nullptr
                    : Memory.constantOf(*Call.getArgOperand(ArgNo));
  if (C && !isWorthKnowing(*C))
    return std::nullopt;
  if ((!C && !Formal.getType()->isPointerTy()) ||
      !Gains.pays(Formal, !C || pointsToData(*C)))
    return std::nullopt;
  auto Steers = [&](const Access &Read) {
    return !Read.Load || Gains.of(*Read.Load, /*IsData=*/true) > 0;
  };
  // A region runs many times at once, and each run may change what the others
  // see.
  bool RunsOnce = !callbackParameter(Call, ArgNo);
  std::optional<ArgumentFact> Fact =
      findFact(Call, ArgNo, Formal, Memory, {Steers, /*MayChange=*/RunsOnce});
  // A test in a copy is no sign that the field has to do with the mark.
  return Fact && Fact->Is == ArgumentFact::Kind::Initial ? std::nullopt : Fact;
}

bool Follower::addFacts(CallBase &Call, Function &Target, Key &Known,
                        bool HasReason) const {
  const Specialization *Entered =
      Caller.Set->Original == &Target ? &Caller : Caller.Requester;
  while (Entered && Entered->Set->Original != &Target)
    Entered = Entered->Requester;
  const Specialization *Callee = Copies.Table.lookUp(Target);
  Function &Source = Callee ? *Callee->Set->Source : Target;
  SmallVector<ArgumentFact> Facts;
  for (unsigned ArgNo : seq(Call.arg_size())) {
    Argument *Formal = parameterFor(Call, ArgNo, Target);
    std::optional<ArgumentFact> Fact =
        Formal && !isDemanded(*Formal)
            ? factFor(Call, ArgNo, *Source.getArg(Formal->getArgNo()))
            : std::nullopt;
    if (!Fact)
      continue;
    // In a recursion, what changes is more often a count than a cursor.
    const ArgumentFact *Before =
        Entered ? Entered->Known.find(Fact->ArgNo) : nullptr;
    if (Entered && !(Before && Before->C == Fact->C) &&
        !(Fact->Is == ArgumentFact::Kind::Value && pointsToData(*Fact->C)))
      continue;
    Facts.push_back(*Fact);
    HasReason |= !isLiteral(*Formal);
  }
  if (!HasReason)
    return false;
  for (const ArgumentFact &Fact : Facts)
    Known.add(Fact);
  return !Facts.empty();
}

bool needsForeignData(const ArgumentFact &Fact, Argument &Formal,
                      Engine &Copies) {
  if (!Fact.C || !Copies.Client.awaitsLink() || !Copies.Follows ||
      demandOf(Formal) != Demand::Wanted)
    return false;
  SetVector<Constant *> Reached;
  Reached.insert(Fact.C);
  bool IsForeign = false;
  addReferenced(Reached, [&](Constant &C) {
    // The tables of a class are mostly those of a shared library.
    if (!isPartOfData(C) || C.getName().starts_with("_ZT"))
      return false;
    IsForeign |=
        isa<GlobalVariable>(C) && cast<GlobalVariable>(C).isDeclaration();
    return !IsForeign && Reached.size() < limits::ForeignDataSearch;
  });
  return IsForeign && Copies.Gains.pays(Formal, /*IsData=*/true);
}

void addEndsOfData(CallBase &Call, Function &Source, Key &Known,
                   KnownMemory &Memory) {
  SmallPtrSet<const Value *, 2> Data;
  for (const ArgumentFact &Fact : Known.facts())
    if (Fact.Is == ArgumentFact::Kind::Value && pointsToData(*Fact.C))
      Data.insert(getUnderlyingObject(Fact.C));
  auto IsEnd = [&](Constant *C) {
    return C && Data.contains(getUnderlyingObject(C));
  };
  for (Argument &Formal : Source.args()) {
    if (Data.empty() || Known.find(Formal.getArgNo()) ||
        !Formal.getType()->isPointerTy())
      continue;
    auto MayBeEnd = [](const Access &Read) {
      return Read.Load && Read.isExact() && Read.Load->getType()->isPointerTy();
    };
    std::optional<ArgumentFact> Fact =
        findFact(Call, Formal.getArgNo(), Formal, Memory, {MayBeEnd});
    if (Fact && Fact->Is == ArgumentFact::Kind::Value && IsEnd(Fact->C))
      Known.add(*Fact);
    if (!Fact || Fact->Is != ArgumentFact::Kind::Contents)
      continue;
    KnownBytes Ends(storeSize(Fact->C->getType(), Call.getDataLayout()),
                    Call.getDataLayout(), Call.getContext());
    for (auto [Offset, Part] : knownPartsOf(*Fact->C, Call.getDataLayout()))
      if (IsEnd(Part))
        Ends.write(Offset, *Part);
    Fact->C = Ends.toConstant();
    if (Ends.hasValues())
      Known.add(*Fact);
  }
}

} // namespace calltailor
