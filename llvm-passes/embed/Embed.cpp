// Embed.cpp: lets a program specialize a function while it runs.
//
//   int f(int x, [[jit_specialize]] int by) { ... }
//     =>  f's bitcode, the addresses of all that it names, and a test at f's
//         entry that leads to a copy for the value of by
//
// Invariant: the function keeps its symbol, and runs its general body whenever
// there is no copy.
#include "llvm-passes/embed/Embed.h"

#include "common/Compat.h"
#include "common/JitSite.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/embed/CountTurns.h"
#include "llvm-passes/embed/CountedCallees.h"
#include "llvm-passes/embed/EntryTest.h"
#include "llvm-passes/embed/KeyWords.h"
#include "llvm-passes/embed/Machines.h"
#include "llvm-passes/embed/NumberLabels.h"
#include "llvm-passes/embed/Site.h"
#include "llvm-passes/embed/States.h"
#include "llvm-passes/embed/VectorCalls.h"
#include "llvm-passes/support/ApproximateMath.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/FunctionProperties.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/LabelTables.h"
#include "llvm-passes/support/LocalCopy.h"
#include "llvm-passes/support/Remarks.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral NotAtRunTime = "is not specialized at run time";

bool awaitsEntryTest(const Function &F) {
  return !F.isDeclaration() && any_of(F.args(), marks::isKey) &&
         !F.hasFnAttribute(marks::EntryTest);
}

static MaybeRefusal whyNoRuntime(Module &M) {
  Triple Target = compat::tripleOf(M);
  if (compat::isGPU(M))
    return Reason::DeviceCode;
  if (Target.getArch() != Triple::x86_64 || !Target.isOSLinux() ||
      Target.isX32())
    return Refusal(Reason::NoRuntime,
                   Target.str().empty() ? "IR without a target" : Target.str());
  return std::nullopt;
}

static MaybeRefusal whyNotTest(Function &F) {
  if (MaybeRefusal Why = whyNoRuntime(*F.getParent()))
    return Why;
  for (Argument &Arg : make_filter_range(F.args(), marks::isKey))
    if (wordsFor(Arg) == 0 && !marks::structKeyOf(Arg))
      return Refusal(Reason::KeyInMemory, marks::describeParameter(Arg));

  if (hasMustTailCall(F) && !canBeJumpedTo(F))
    return Reason::NoTailCall;
  return whyNot(Transformation::TestEntry, F);
}

static void dropKeys(Function &F, bool OnlyUnused = false) {
  for (Argument &Arg : F.args())
    if (!OnlyUnused || Arg.use_empty())
      F.removeParamAttr(Arg.getArgNo(), marks::Jit);
}

/// Another file has the symbol and its test, which inlining would bypass. But
/// for a function that is always inlined, there may be none.
static Function *ownBodyFor(Function &F) {
  if (!F.hasAvailableExternallyLinkage())
    return &F;
  Function *Local = nullptr;
  if (F.hasFnAttribute(Attribute::AlwaysInline)) {
    Local = makeLocalCopy(F, F.getName() + CopySuffix);
    for (CallBase *Call : directCallsOf(F))
      retarget(*Call, *Local);
    F.removeFnAttr(Attribute::AlwaysInline);
  }
  F.deleteBody();
  return Local;
}

static SmallVector<Function *> chooseFunctions(Module &M) {
  SmallVector<Function *> Chosen;
  for (Function *Marked : SmallVector<Function *>(
           make_pointer_range(make_filter_range(M, awaitsEntryTest)))) {
    if (!whyNoRuntime(*Marked->getParent()))
      numberLabels(*Marked);
    if (MaybeRefusal Why = whyNotTest(*Marked)) {
      if (!Marked->isDeclarationForLinker())
        SpecializeReport.warning(*Marked, quotedName(*Marked) + " " +
                                              NotAtRunTime + ": " +
                                              Why->text());
      dropKeys(*Marked);
      continue;
    }
    dropKeys(*Marked, /*OnlyUnused=*/true);
    dropUnreadFields(*Marked);
    if (!awaitsEntryTest(*Marked))
      SpecializeReport.missed(*Marked, *Marked, NotAtRunTime,
                              Reason::KeyUnused);
    else if (Function *Own = ownBodyFor(*Marked))
      Chosen.push_back(Own);
  }
  return Chosen;
}

/// The program may have an unwinder of its own.
static void bindUnwinder(Module &M, const Reach &Found, Bindings &More) {
  if (any_of(Found.Defined, [](const GlobalValue *Symbol) {
        return isa<Function>(Symbol) &&
               any_of(instructions(cast<Function>(Symbol)),
                      [](const Instruction &I) { return isa<ResumeInst>(I); });
      }))
    More.emplace_back(
        "_Unwind_Resume",
        cast<Constant>(M.getOrInsertFunction(
                            "_Unwind_Resume", Type::getVoidTy(M.getContext()),
                            PointerType::getUnqual(M.getContext()))
                           .getCallee()));
}

/// The program may have its own sin, which no look-up by name would find.
static void bindMath(Module &M, const Reach &Found, Bindings &More) {
  for (GlobalValue *Symbol : Found.Symbols) {
    auto *F = dyn_cast<Function>(Symbol);
    if (!F || !Found.Defined.contains(F))
      continue;
    for (Instruction &I : instructions(*F)) {
      auto *Call = dyn_cast<IntrinsicInst>(&I);
      std::string Name =
          Call ? approximateFunctionOf(*Call->getCalledFunction()) : "";
      if (!Name.empty() && !Call->hasApproxFunc() &&
          !is_contained(make_first_range(More), Name))
        More.emplace_back(
            Name,
            cast<Constant>(M.getOrInsertFunction(Name, Call->getFunctionType())
                               .getCallee()));
    }
  }
}

static void report(Function &F, const MaybeRefusal &Why) {
  if (Why)
    return SpecializeReport.missed(F, F, NotAtRunTime, *Why);
  SmallVector<std::string> Names;
  for (Argument &Arg : make_filter_range(F.args(), marks::isKey))
    if (!is_contained(Names, marks::parameterName(Arg)))
      Names.push_back(marks::parameterName(Arg));
  SpecializeReport.done(F, F, "looks for a copy at run time",
                        "its key is " + join(Names, ", "));
}

namespace {

/// A function that gets a site: a marked one, or else the rest of a call of one
/// or the model of its machine. Those come right after it.
struct Subject {
  Function *Body;
  /// The linker keeps or discards the site with this one.
  Function *Marked;
  MaybeRefusal Why;
  bool IsModel = false;
  /// A marked function with a loop has one of these.
  std::optional<Polls> Where{};
  std::optional<EmbeddedMachine> Machine{};
  std::optional<StateSplit> State{};
  Reach Found{};
  Extract Carried{};
  SetVector<Function *> Counted{};
};

} // namespace

/// The fallbacks are compiled now, so that no copy has to.
static void findReaches(MutableArrayRef<Subject> All, const PassContext &Ctx,
                        FunctionFilter MayEmbed, Preparer &Bodies) {
  for (Subject &One : All) {
    SmallVector<unsigned> Positions;
    for (Argument &Arg : make_filter_range(One.Body->args(), marks::isKey))
      if (Arg.getType()->isPointerTy())
        Positions.push_back(Arg.getArgNo());
    if (!One.Why && !One.IsModel && Ctx.optimizes())
      Bodies.prepare(*One.Body, Positions, {});
  }
  // A model has its helpers in line.
  for (Subject &One : All)
    if (!One.Why)
      One.Found = reachOf(
          *One.Body,
          [&](const Function &F) { return !One.IsModel && MayEmbed(F); },
          Bodies);

  // A fallback may name what the linker discards with its function's group.
  for (Subject &One : All)
    for (GlobalValue *Symbol : One.Found.Symbols)
      if (auto *Part = dyn_cast<Function>(Symbol);
          Part && isFallback(*Part) && none_of(All, [&](const Subject &Other) {
            return Other.Marked != One.Marked &&
                   Other.Found.Symbols.contains(Part);
          }))
        Part->setComdat(One.Marked->getComdat());
}

static void extractAll(MutableArrayRef<Subject> All, const PassContext &Ctx,
                       function_ref<Bindings(Function &)> BindingsOf) {
  Extractor From(
      Ctx.M,
      SmallVector<Reach, 0>(map_range(All, std::mem_fn(&Subject::Found))),
      Ctx.Level.getSpeedupLevel());
  for (Subject &One : All)
    if (!One.Why) {
      Bindings More = BindingsOf(*One.Marked);
      bindUnwinder(Ctx.M, One.Found, More);
      bindMath(Ctx.M, One.Found, More);
      One.Carried = From.extract(One.Found, More);
    }
}

static Function *copyFor(Function &General, Function &F, const Twine &Name) {
  ValueToValueMapTy Map;
  Function *Copy = makeLocalCopy(F, Name, Map);
  replaceIndirectBranches(*Copy, Map);
  Copy->setComdat(General.getComdat());
  return Copy;
}

/// Other callers are not to count, so a callee that has any is copied.
static SetVector<Function *> ownCallees(const Subject &Own,
                                        const PassContext &Ctx) {
  SetVector<Function *> Bodies;
  for (Function *One : Own.Counted) {
    bool IsOwn = !Ctx.isPreLink() && One->hasLocalLinkage() &&
                 all_of(directCallsOf(*One), [&](CallBase *Call) {
                   Function *Caller = Call->getFunction();
                   return Caller == Own.Body || Own.Counted.contains(Caller) ||
                          isMadeByPass(*Caller);
                 });
    Bodies.insert(IsOwn ? One
                        : copyFor(*Own.Body, *One,
                                  One->getName() + CopySuffix + ".counting"));
  }
  for (auto [Original, Body] : zip_equal(Own.Counted, Bodies))
    for (CallBase *Call : directCallsOf(*Original))
      if (Body != Original && (Call->getFunction() == Own.Body ||
                               Bodies.contains(Call->getFunction())))
        retarget(*Call, *Body);
  return Bodies;
}

static void addSites(Subject &Own, Subject *Rest,
                     const DenseMap<Constant *, Function *> &Tests,
                     const PassContext &Ctx, Host &Client) {
  Function &General = *Own.Body, &Test = *Tests.at(&General);
  // A link may still find constants, and its copies must not count turns.
  Function *ForLink =
      Ctx.isPreLink() &&
              (Own.Where || Own.Machine || Own.State || !Own.Counted.empty())
          ? copyFor(General, General, Test.getName() + CopySuffix + ".plain")
          : nullptr;
  SetVector<Function *> Callees = ownCallees(Own, Ctx);
  countTurns(Callees, Client);
  GlobalVariable &Site =
      buildEntryTest(Test, General, ForLink, Own.Carried, Own.Why);
  for_each(General.args(), [&](Argument &Arg) {
    if (!isDemanded(Arg))
      return;
    Argument &Linked = ForLink ? *ForLink->getArg(Arg.getArgNo()) : Arg;
    dropDemand(Arg);
    dropDemand(Linked);
    if (Ctx.isPreLink())
      deriveDemand(Linked);
  });
  GlobalVariable *RestSite =
      Rest && !Rest->Why
          ? &createSite(Test, *Rest->Body, nullptr, nullptr, Rest->Carried, {})
          : nullptr;
  if (Own.State)
    connectState(*Own.State, Site, *Tests.at(Own.State->Rest.Body));
  if (Own.Where)
    countAndPoll(General, *Own.Where, Test, Site, RestSite, Callees, Client);
  if (Own.Machine)
    connectMachine(General, *Own.Machine, *RestSite);
  if (!Rest)
    return;
  // Only its address is needed, to stand first among the symbols.
  for_each(Rest->Body->args(), dropDemand);
  IRBuilder<> Builder(clearBody(*Rest->Body));
  Builder.CreateIntrinsic(Intrinsic::trap, {}, ArrayRef<Value *>());
  Builder.CreateUnreachable();
}

void embedMarked(const PassContext &Ctx, Host &Client, FunctionFilter IsAllowed,
                 function_ref<Bindings(Function &)> BindingsOf) {
  SmallVector<Function *> Chosen = chooseFunctions(Ctx.M);
  if (Chosen.empty())
    return;
  auto Slower = findVectorCalls(Ctx);
  auto MayEmbed = [&](const Function &F) {
    return IsAllowed(F) && !Slower.contains(&F);
  };
  SmallVector<Subject, 0> All;
  Preparer Bodies(Client);
  for (size_t Next = 0, Given = Chosen.size(); Next < Chosen.size(); ++Next) {
    Function &F = *Chosen[Next];
    Subject &Own = All.emplace_back(Subject{&F, &F, whyNotEmbed(F, F)});
    if (!Own.Why)
      Own.Why = Slower.lookup(&F);
    if (Next < Given)
      report(F, Own.Why);
    if (Own.Why || !Ctx.optimizes() || F.hasOptNone())
      continue;
    if (hasCycle(F) && (Own.Machine = prepareMachine(F, Client, MayEmbed))) {
      Bodies.setBody(F, *Own.Machine->Prepared);
      All.push_back({Own.Machine->Model, &F, std::nullopt, /*IsModel=*/true});
      continue;
    }
    if ((Own.State = splitAtState(F)))
      Chosen.push_back(Own.State->Rest.Body);
    if (Function *Rest =
            hasCycle(F) ? Own.Where.emplace(placePolls(F, Client)).Rest.Body
                        : nullptr) {
      Rest->setComdat(F.getComdat());
      All.push_back({Rest, &F, whyNotEmbed(*Rest, *Rest)});
    }
  }

  // One marked function may call another, so all are extracted before any is
  // split or counts, and all are split before an address is listed.
  findReaches(All, Ctx, MayEmbed, Bodies);
  extractAll(All, Ctx, BindingsOf);
  for (Subject &One : All)
    if (!One.Why && One.Body == One.Marked && !One.Machine && Ctx.optimizes())
      One.Counted = calleesToCount(*One.Body, One.Found);
  DenseMap<Constant *, Function *> Tests;
  for (Function *F : Chosen)
    Tests[F] = &splitOffSymbol(*F);
  for (Subject &One : All)
    for (Constant *&Symbol : One.Carried.Symbols)
      if (Function *Test = Tests.lookup(Symbol))
        Symbol = Test;
  for (Subject *One = All.begin(); One != All.end(); ++One)
    if (One->Body == One->Marked)
      addSites(*One,
               One + 1 != All.end() && One[1].Marked == One->Marked ? One + 1
                                                                    : nullptr,
               Tests, Ctx, Client);
  Bodies.finish();
}

} // namespace calltailor
