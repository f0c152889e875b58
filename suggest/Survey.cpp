#include "suggest/Survey.h"

#include "common/IRMarks.h"
#include "llvm-passes/analysis/Payoff.h"
#include "llvm-passes/specialize/ArgumentFacts.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Gate.h"
#include "suggest/Baseline.h"
#include "suggest/Dispatch.h"
#include "suggest/Profile.h"
#include "suggest/Work.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace calltailor {
namespace {

class Surveyor {
public:
  Surveyor(const PassContext &Ctx, SurveyOptions Options, Unit &Into)
      : Ctx(Ctx), Options(Options), Into(Into), Client(Ctx), Gains(Client),
        Meter(Ctx) {}

  void run(Candidates &Found);

private:
  FunctionFacts &factsOf(Function &F) {
    return Into.Functions[F.getName().str()];
  }
  void orderCallersFirst();
  void readCalls(Function &F);
  void addUpWork();

  void addConstants(CallBase &Site, Function &Callee, KnownMemory &Memory,
                    Call &To);

  const PassContext &Ctx;
  SurveyOptions Options;
  Unit &Into;
  QuietHost Client;
  Payoffs Gains;
  WorkMeter Meter;
  SmallVector<Function *> Order;
  /// Functions that call each other have the same number.
  DenseMap<Function *, unsigned> Recursion;
  /// How often one such group calls another, callers first.
  MapVector<std::pair<unsigned, unsigned>, double> Edges;
};

} // namespace

void Surveyor::orderCallersFirst() {
  CallGraph Graph(Ctx.M);
  for (auto Group = scc_begin(&Graph); !Group.isAtEnd(); ++Group) {
    unsigned Number = Order.size();
    for (CallGraphNode *Node : *Group)
      if (Function *F = Node->getFunction(); F && !F->isDeclaration()) {
        Order.push_back(F);
        Recursion[F] = Number;
      }
  }
  std::reverse(Order.begin(), Order.end());
}

/// Every buffer and stream has a vtable, so that does not count.
static bool leadsToData(Constant &C) {
  if (isa<ConstantAggregate>(C))
    return any_of(C.operand_values(), [&](Value *Part) {
      return leadsToData(*cast<Constant>(Part));
    });
  return pointsToData(C) &&
         !getUnderlyingObject(&C)->getName().starts_with("_ZTV");
}

void Surveyor::addConstants(CallBase &Site, Function &Callee,
                            KnownMemory &Memory, Call &To) {
  const DataLayout &Layout = Site.getDataLayout();
  bool HasData = false, HasConstant = false;
  for (Argument &Formal : Callee.args()) {
    if (!marks::has(Formal, marks::SourceName) ||
        Gains.of(Formal, /*IsData=*/true) == 0)
      continue;
    std::optional<ArgumentFact> Fact =
        findFact(Site, Formal.getArgNo(), Formal, Memory,
                 {/*IsWanted=*/nullptr, /*MayChange=*/true});
    if (!Fact)
      continue;
    bool IsValue = Fact->Is == ArgumentFact::Kind::Value;
    bool IsData =
        Fact->Is == ArgumentFact::Kind::Object || leadsToData(*Fact->C);
    // The address of a variable tells nothing.
    if (IsValue && !IsData && Fact->C->getType()->isPointerTy() &&
        !Fact->C->isNullValue() && !isa<Function>(Fact->C))
      continue;
    HasData |= IsData;
    HasConstant |= IsData || !is_contained({ArgumentFact::Kind::Exclusive,
                                            ArgumentFact::Kind::Initial},
                                           Fact->Is);
    Passed &Whole = To.Constants[marks::parameterName(Formal)];
    Whole.Identity += Key().add(*Fact).fingerprint(Layout).Text;
    Whole.IsData |= IsData;
    if (Whole.Shown.empty())
      Whole.Shown = IsValue ? describe(*Fact->C, Layout) : "{...}";
  }
  if (!HasConstant ||
      (!HasData && Options.Optimizes && isInlinedAnyway(Callee)))
    To.Constants.clear();
}

void Surveyor::readCalls(Function &F) {
  KnownMemory Memory(F, ConstantFolder(F, Client), ArgumentContents());
  SmallSetVector<BasicBlock *, 16> Ran = blocksThatMayHaveRun(F);
  for (auto [Position, Site] : enumerate(realCallsIn(F))) {
    Function *Callee = directCallee(*Site);
    if (!Callee || !callMatches(*Site, *Callee))
      continue;
    Call New{F.getName().str(),
             static_cast<unsigned>(Position),
             factsOf(F).Count * Meter.frequency(*Site->getParent()),
             {},
             {},
             {}};
    // LLVM gives a block that never ran a tiny frequency, and not 0.
    if (Options.HasProfile &&
        (!Ran.contains(Site->getParent()) ||
         New.Count < std::min(0.5, 1e-4 * factsOf(F).Count)))
      New.Count = 0;
    if (Callee->isDeclaration()) {
      for (Use &Arg : Site->args())
        if (auto *Integer = dyn_cast<ConstantInt>(Arg))
          New.Integers.emplace(Arg.getOperandNo(), Integer->getValue());
        else if (auto *C = dyn_cast<Constant>(Arg); C && leadsToData(*C))
          New.Data.insert(Arg.getOperandNo());
      if (New.Count > 0)
        Into.CallsOut.emplace(Callee->getName(), std::move(New));
      continue;
    }
    FunctionFacts &Called = factsOf(*Callee);
    if (Recursion.lookup(Callee) == Recursion.lookup(&F)) {
      Called.RecursiveCount += New.Count;
      --Called.Uses;
      continue;
    }
    Edges[{Recursion.lookup(&F), Recursion.lookup(Callee)}] += New.Count;
    if (!Callee->getEntryCount())
      Called.Count += New.Count;
    if (Called.Source)
      addConstants(*Site, *Callee, Memory, New);
    if (!New.Constants.empty())
      Called.Calls.push_back(std::move(New));
  }
}

/// A callee's work is split between its callers, as gprof does it. So an error
/// in one frequency does not multiply along the calls.
void Surveyor::addUpWork() {
  DenseMap<unsigned, double> Total, Entries, FromCallers;
  for (Function *F : Order) {
    FunctionFacts &Own = factsOf(*F);
    if (!F->getEntryCount())
      Own.RecursiveCount = 0; // Count does not include it.
    Total[Recursion[F]] += Own.Count * Own.OwnWork;
    Entries[Recursion[F]] += std::max(0.0, Own.Count - Own.RecursiveCount);
  }
  for (auto [Edge, Count] : Edges)
    FromCallers[Edge.second] += Count;
  auto WorkOfCall = [&](unsigned Group) {
    double Calls = std::max(Entries[Group], FromCallers[Group]);
    return Calls > 0 ? Total[Group] / Calls : 0;
  };
  for (auto [Edge, Count] : reverse(Edges))
    Total[Edge.first] += Count * WorkOfCall(Edge.second);
  for (Function *F : Order)
    factsOf(*F).Work = WorkOfCall(Recursion[F]);
}

/// LLVM's writer of bitcode takes exponential time over long arithmetic on
/// addresses. No copy could fold it anyway.
static void dropDeepExpressions(Function &F) {
  for (Instruction &I : instructions(F))
    for (Use &Operand : I.operands())
      if (auto *C = dyn_cast<ConstantExpr>(Operand);
          C && C->getType()->isIntegerTy() && !leadsToLabel(*C) &&
          !canMoveToCopy(*C))
        Operand.set(Constant::getNullValue(Operand->getType()));
}

void Surveyor::run(Candidates &Found) {
  orderCallersFirst();
  for (Function *F : Order) {
    FunctionFacts &Own = factsOf(*F);
    if (auto One = Found.find(F->getName());
        One != Found.end() && !whyNot(Transformation::Specialize, *F) &&
        !F->hasOptNone()) {
      Own.Source = std::move(One->second);
      for (auto &[Name, Formal] : Own.Source->Parameters)
        if (Formal.ListedAs &&
            Gains.of(*F->getArg(*Formal.ListedAs), /*IsData=*/false) == 0)
          Formal.ListedAs.reset();
      for (Argument *Program : dispatchedArguments(*F, Client.analyses()))
        Own.Programs.emplace(marks::parameterName(*Program),
                             Program->getArgNo());
    }
    Own.IsLocal = F->hasLocalLinkage();
    Own.IsShared = F->isWeakForLinker() && F->getEntryCount();
    Own.Uses = F->getNumUses();
    // Without a profile, whatever others can call is called once. A profile
    // has no counts for system headers, which get them from their callers.
    if (!Options.HasProfile)
      Own.Count = !F->isDiscardableIfUnused() || F->hasAddressTaken();
    else if (auto Entries = F->getEntryCount())
      Own.Count = static_cast<double>(Entries->getCount());
    Own.OwnWork = Meter.of(*F).Own;
    Own.Bytes = Meter.bytes(*F);
  }
  for (Function *F : Order)
    readCalls(*F);
  addUpWork();

  for (Function *F : Order)
    Meter.addProbes(*F);
  for_each(Ctx.M, dropDeepExpressions);
  raw_string_ostream Out(Into.Bitcode);
  WriteBitcodeToFile(Ctx.M, Out);
}

Unit surveyBaseline(Module &M, Candidates Found, SurveyOptions Options) {
  Unit Result;
  Result.Level = Options.Level;
  withTarget(M, Options.Level, [&](const PassContext &Ctx) {
    Surveyor(Ctx, Options, Result).run(Found);
  });
  return Result;
}

Unit survey(Module &M, Candidates Found, SurveyOptions Options) {
  makeCountsExact(M);
  withTarget(M, Options.Level, [&](const PassContext &Ctx) {
    makeBaseline(Ctx, Options.Optimizes);
    for (Function &F : M)
      if (!F.isDeclaration())
        guessLoopCounts(F, Ctx.functionAnalyses().getResult<LoopAnalysis>(F));
  });
  return surveyBaseline(M, std::move(Found), Options);
}

} // namespace calltailor
