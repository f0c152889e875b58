#include "llvm-passes/specialize/Explain.h"

#include "llvm-passes/analysis/ColdCode.h"
#include "llvm-passes/analysis/CostModel.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/specialize/ArgumentFacts.h"
#include "llvm-passes/specialize/Follow.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Gate.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/GlobalStatus.h"

using namespace llvm;

namespace calltailor {

static std::string describeWithOwner(const Argument &Arg) {
  return marks::describeParameter(Arg) + " of " + quotedName(*Arg.getParent());
}

void noteDataLeft(CallBase &Call, Specialization &Caller, Engine &Copies) {
  Function &Callee = *directCallee(Call);
  MaybeRefusal &Note =
      Callee.isDeclaration() ? Caller.Outcome.HandedOn : Caller.Outcome.Stop;
  for (auto [Formal, Actual] : zip(Callee.args(), Call.args())) {
    if (Note || !isa<Constant>(Actual) ||
        !is_contained(Caller.Data, getUnderlyingObject(Actual)) ||
        !(Callee.isDeclaration() || Copies.Gains.pays(Formal, /*IsData=*/true)))
      continue;
    if (MaybeRefusal Why = whyNot(Transformation::Specialize, Callee)) {
      if (Callee.isDeclaration())
        Why = Copies.Client.whyNoBody();
      Note = {Reason::DataNotFollowed, quotedName(Callee), Why->text()};
      Note->Where = Call.getDebugLoc();
      if (mayGetBody(Call, Copies.Client) && !Copies.Client.awaitsLink() &&
          !Caller.Outcome.isEvaluated())
        Copies.Said.leftAlone(Call, Callee, *Why, Copies.Client);
    }
  }
}

void followAtLink(CallBase &Call, Specialization &Caller, Engine &Copies) {
  noteDataLeft(Call, Caller, Copies);
  Call.addFnAttr(Attribute::get(Call.getContext(), marks::Follows));
  Call.setCannotMerge();
}

static SetVector<Value *>
variablesReadBy(Function &F, function_ref<bool(LoadInst &)> Counts) {
  SetVector<Value *> Found;
  for (Instruction &I : instructions(F)) {
    SmallVector<const Value *> Objects;
    if (auto *Load = dyn_cast<LoadInst>(&I); Load && Load->isSimple())
      getUnderlyingObjects(Load->getPointerOperand(), Objects);
    for (const Value *One : Objects)
      if (const auto *Variable = dyn_cast<GlobalVariable>(One);
          Variable && !Variable->isConstant() && Counts(cast<LoadInst>(I)))
        Found.insert(const_cast<Value *>(One));
  }
  return Found;
}

void noteWritableData(Specialization &Copy, Engine &Copies) {
  Function &F = Copy.function();
  if (Copy.Outcome.Stop || Copies.Client.readsProgramMemory() ||
      F.hasOptNone() || !Copies.Client.wantsRemarks(F))
    return;
  // What the program changes is its input, and no description.
  auto IsWritten = [](Value *Variable) {
    GlobalStatus Status;
    GlobalStatus::analyzeGlobal(Variable, Status);
    return Status.StoredType != GlobalStatus::NotStored;
  };
  SetVector<Value *> Steering = variablesReadBy(F, [&](LoadInst &Load) {
    return Payoffs(Copies.Client).of(Load, /*IsData=*/false) >= CostModel::Test;
  });
  if (!Steering.empty())
    Steering.set_subtract(
        variablesReadBy(*Copy.Set->Source, [](LoadInst &) { return true; }));
  Steering.remove_if(IsWritten);
  if (Steering.empty())
    return;
  Copy.Outcome.Stop = {Reason::DataWritable,
                       quotedName(cast<GlobalValue>(*Steering.front()))};
  if (DISubprogram *Scope = F.getSubprogram())
    Copy.Outcome.Stop->Where =
        DILocation::get(F.getContext(), Scope->getLine(), 0, Scope);
}

void reportStoppedConstants(const Specialization &Copy, Host &Client) {
  Function &Body = *Copy.Set->Source;
  if (!Client.wantsRemarks(Body))
    return;
  for (CallBase *Call : realCallsIn(Body)) {
    Function *Callee = directCallee(*Call);
    if (!Callee || Callee->isDeclaration() || !callMatches(*Call, *Callee))
      continue;
    for (Argument &Formal : Callee->args()) {
      Value *Actual = Call->getArgOperand(Formal.getArgNo());
      Argument *Source = sourceParameter(*Actual);
      bool Direct = Source == Actual || isa<LoadInst, CastInst>(Actual);
      if (Source && Direct && !isDemanded(Formal) &&
          Copy.Known.find(Source->getArgNo()))
        Client.reportMissed(*Call, *Callee, "not specialized",
                            {Reason::ConstantStops, describeWithOwner(*Source),
                             marks::describeParameter(Formal)});
    }
  }
}

void reportExhausted(const CopySet &Set, const Refusal &Why) {
  if (marks::hasMarkedParameter(*Set.Original))
    SpecializeReport.warning(*Set.Original,
                             "some calls of " + quotedName(*Set.Original) +
                                 " run its general body: " + Why.text());
}

Refusal whyNotConstant(Value &Actual, const Argument &Formal) {
  std::string Parameter = marks::describeParameter(Formal);
  if (auto *C = dyn_cast<Constant>(&Actual); C && !canMoveToCopy(*C))
    return {Reason::LocalAddress, Parameter};
  if (Actual.getType()->isPointerTy() &&
      isa<AllocaInst>(getUnderlyingObject(&Actual)))
    return {Reason::NoConstantInObject, Parameter};
  Argument *Source = sourceParameter(Actual);
  if (!Source)
    return {Reason::NotConstant, Parameter};
  if (isDemanded(*Source))
    return {Reason::NotConstantInGeneralBody, Parameter,
            quotedName(*Source->getParent())};
  return {Reason::NotConstantFromUnmarked, Parameter,
          describeWithOwner(*Source)};
}

/// Whether a link can still bring the body, or the caller's constant.
static bool linkMayHelp(CallBase &Call, Value *Actual, bool IsConstant) {
  if (IsConstant || !Actual)
    return directCallee(Call)->isDeclaration();
  Argument *Source = sourceParameter(*Actual);
  return Source && isDemanded(*Source);
}

bool isInUnusedGeneralBody(CallBase &Call, Value &Actual, Engine &Copies) {
  Function &Body = *Call.getFunction();
  const Specialization *Caller = Copies.Table.lookUp(Body);
  Argument *Source = sourceParameter(Actual);
  return Caller && !Caller->isCopy() && !Caller->Set->Copies.empty() &&
         Source && isDemanded(*Source) &&
         all_of(directCallsOf(Body),
                [&](CallBase *Other) { return Other->getFunction() == &Body; });
}

/// Whether a run-time argument is as the user expects it: a value list or the
/// run-time library takes it, or it is in a general body whose callers have all
/// got copies.
static bool isQuiet(CallBase &Call, Value &Actual, Engine &Copies) {
  const Specialization &Callee = Copies.identify(*directCallee(Call));
  for (auto [Position, Formal, Passed] : zip_first(
           Callee.originalPositions(), Callee.function().args(), Call.args()))
    if (Passed == &Actual &&
        (is_contained(Callee.Tested, Position) || marks::isKey(Formal)))
      return true;
  return isInUnusedGeneralBody(Call, Actual, Copies);
}

/// \p Small is why the call would keep its data from a copy.
static void reportCall(CallBase &Call, Engine &Copies, KnownMemory &Memory,
                       const MaybeRefusal &Small,
                       const PipelineContext &Where) {
  Function &F = *directCallee(Call);
  const CopySet &Set = *Copies.identify(F).Set;
  MaybeRefusal Refused = Set.Refused;
  if (!Refused && !callMatches(Call, F))
    Refused = Reason::TypeMismatch;
  bool CannotCopy = Where.Phase == LTOPhase::ThinLink && !Where.optimizes();
  if (CannotCopy)
    Refused = Reason::UnoptimizedThinLink;
  SmallVector<std::string> Said;
  auto Say = [&](const Refusal &Why, bool Must, Value *Actual, bool IsConstant,
                 const Twine &What) {
    bool LinkMayHelp = linkMayHelp(Call, Actual, IsConstant);
    std::string Subject = (What + " of " + quotedName(F)).str();
    // Nobody knows yet whether the link will use the bitcode or the code.
    if (Must && LinkMayHelp && Where.Phase == LTOPhase::FatObject)
      SpecializeReport.warning(
          Call, Subject + " must be specialized, which only a link with LTO "
                          "can do; the machine code in this fat object calls "
                          "the general body");
    else if (Must && CannotCopy && IsConstant) // The call itself is right.
      SpecializeReport.warning(Call, Subject + " must be specialized, but " +
                                         Why.text());
    else if (Must && !(LinkMayHelp && Where.isPreLink()))
      Reporter::error(Call, Subject + " must be specialized, but " + Why.text(),
                      /*InCompiler=*/!Where.isLink());
    else if (IsConstant && Small && Copies.Pruned.contains(&F))
      Copies.Said.pruned(Call, F, Copies.Client);
    else if (!is_contained(Said, Why.text()) &&
             !(Actual && !IsConstant && !Refused &&
               isQuiet(Call, *Actual, Copies)))
      Copies.Said.leftAlone(Call, F, Why, Copies.Client);
    Said.push_back(Why.text());
  };

  if (F.hasFnAttribute(marks::Unplaced) && none_of(F.args(), isDemanded))
    Say(Refused.value_or(Reason::UnmarkedDefinition),
        Call.hasFnAttr(marks::Must), nullptr, /*IsConstant=*/CannotCopy,
        "a parameter");
  for (Argument &Formal : F.args()) {
    unsigned ArgNo = Formal.getArgNo();
    // The optimizer passes poison for a parameter that the body never reads.
    if (!isDemanded(Formal) || ArgNo >= Call.arg_size() ||
        isa<UndefValue>(Call.getArgOperand(ArgNo)))
      continue;
    Value *Actual = Call.getArgOperand(ArgNo);
    std::optional<ArgumentFact> Fact =
        Refused ? std::nullopt : findFact(Call, ArgNo, Formal, Memory);
    if (Fact && isAboutState(*Fact, Formal))
      continue;
    bool IsConstant =
        Refused ? Memory.constantOf(*Actual) || isa<AllocaInst>(Actual)
                : Fact.has_value();
    if (Fact && needsForeignData(*Fact, Formal, Copies))
      Refused = Reason::DataAtLink;
    Say(Refused      ? *Refused
        : IsConstant ? Copies.Allowance.exhausted(Set).value_or(
                           Small.value_or(Reason::TooLate))
                     : whyNotConstant(*Actual, Formal),
        demandAt(Call, Formal) == Demand::Required, Actual, IsConstant,
        marks::describeParameter(Formal));
  }
}

void reportCallsLeft(Module &M, Engine &Copies, const PipelineContext &Where) {
  for (Function &Caller : M) {
    // The first is never emitted, and the second repeats a general body.
    if (Caller.isDeclarationForLinker() || isFallback(Caller))
      continue;
    std::optional<KnownMemory> Memory;
    std::optional<ColdCode> Cold;
    for (CallBase *Call : realCallsIn(Caller)) {
      Function *Callee = directCallee(*Call);
      if (Callee && Where.isLink() && continuesFollowing(*Call) &&
          Copies.identify(*Callee).Set->Refused)
        Copies.Said.leftAlone(*Call, *Callee,
                              *Copies.identify(*Callee).Set->Refused,
                              Copies.Client);
      if (!Callee || !hasDemand(*Callee))
        continue;
      if (!Memory) {
        Memory.emplace(Caller, ConstantFolder(Caller, Copies.Client));
        Cold.emplace(Caller, Copies.Client.analyses(), /*HasCounts=*/true);
      }
      MaybeRefusal Small = Cold->whySmall(*Call);
      if (Small && Small->Why == Reason::BuiltForSize &&
          !Callee->hasLocalLinkage() && Where.Phase != LTOPhase::FullPreLink &&
          Where.Phase != LTOPhase::FullLink)
        Small = Reason::SmallButExported;
      reportCall(*Call, Copies, *Memory, Small, Where);
    }
  }
}

} // namespace calltailor
