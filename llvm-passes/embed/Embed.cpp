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
#include "llvm-passes/embed/EntryTest.h"
#include "llvm-passes/embed/Site.h"
#include "llvm-passes/support/ApproximateMath.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Gate.h"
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

/// A compile allocates, and the allocator may hold its lock.
static bool servesAllocator(Function &F) {
  SetVector<Function *> Callers;
  Callers.insert(&F);
  for (size_t Next = 0; Next < Callers.size(); ++Next) {
    StringRef Name = Callers[Next]->getName();
    if (is_contained({"malloc", "calloc", "realloc", "free", "aligned_alloc",
                      "posix_memalign"},
                     Name) ||
        is_contained({"_Znwm", "_Znam", "_ZdlPv", "_ZdaPv", "_ZdlPvm"}, Name))
      return true;
    for (CallBase *Call : directCallsOf(*Callers[Next]))
      Callers.insert(Call->getFunction());
  }
  return false;
}

static MaybeRefusal whyNotTest(Function &F) {
  Triple Target = compat::tripleOf(*F.getParent());
  if (compat::isGPU(*F.getParent()))
    return Reason::DeviceCode;
  if (Target.getArch() != Triple::x86_64 || !Target.isOSLinux() ||
      Target.isX32())
    return Refusal(Reason::NoRuntime, Target.str());
  for (Argument &Arg : make_filter_range(F.args(), marks::isKey))
    if (wordsFor(Arg) == 0)
      return Refusal(Reason::KeyInMemory, marks::describeParameter(Arg));
  if (servesAllocator(F))
    return Reason::ServesAllocator;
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
    if (MaybeRefusal Why = whyNotTest(*Marked)) {
      if (!Marked->isDeclarationForLinker())
        SpecializeReport.warning(*Marked, quotedName(*Marked) + " " +
                                              NotAtRunTime + ": " +
                                              Why->text());
      dropKeys(*Marked);
      continue;
    }
    dropKeys(*Marked, /*OnlyUnused=*/true);
    if (!awaitsEntryTest(*Marked))
      SpecializeReport.missed(*Marked, *Marked, NotAtRunTime,
                              Reason::KeyUnused);
    else if (Function *Own = ownBodyFor(*Marked))
      Chosen.push_back(Own);
  }
  return Chosen;
}

/// A program may have an unwinder of its own, which must see a copy's frames.
static void bindUnwinder(Module &M, const Reach &Found, Bindings &More) {
  auto Bind = [&](StringRef Name, GlobalValue::LinkageTypes Linkage) {
    GlobalValue *Symbol = M.getNamedValue(Name);
    More.emplace_back(
        Name, Symbol ? Symbol
                     : Function::Create(
                           FunctionType::get(
                               Type::getVoidTy(M.getContext()),
                               PointerType::getUnqual(M.getContext()), false),
                           Linkage, Name, M));
  };
  for (const auto &Pair : jit::FrameRegistries)
    for (const char *Name : Pair)
      Bind(Name, GlobalValue::ExternalWeakLinkage);
  if (any_of(Found.Defined, [](const GlobalValue *Symbol) {
        return isa<Function>(Symbol) &&
               any_of(instructions(cast<Function>(Symbol)),
                      [](const Instruction &I) { return isa<ResumeInst>(I); });
      }))
    Bind("_Unwind_Resume", GlobalValue::ExternalLinkage);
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

void embedMarked(const PassContext &Ctx, Host &Client, FunctionFilter MayEmbed,
                 function_ref<Bindings(Function &)> BindingsOf) {
  SmallVector<Function *> Chosen = chooseFunctions(Ctx.M);
  if (Chosen.empty())
    return;
  SmallVector<MaybeRefusal, 0> Refusals;
  SmallVector<Reach, 0> Reaches;
  // The fallbacks are compiled now, so that no copy has to.
  Preparer Bodies(Client);
  for (Function *F : Chosen) {
    Refusals.push_back(whyNotEmbed(*F, *F));
    SmallVector<unsigned> Positions;
    for (Argument &Arg : make_filter_range(F->args(), marks::isKey))
      if (Arg.getType()->isPointerTy())
        Positions.push_back(Arg.getArgNo());
    if (!Refusals.back() && Ctx.optimizes())
      Bodies.prepare(*F, Positions, {});
  }
  for (auto [F, Why] : zip_equal(Chosen, Refusals)) {
    Reaches.push_back(Why ? Reach() : reachOf(*F, MayEmbed, Bodies));
    report(*F, Why);
  }

  // A fallback may name what the linker discards with its function's group.
  for (auto [F, Found] : zip_equal(Chosen, Reaches))
    for (GlobalValue *Symbol : Found.Symbols)
      if (auto *Part = dyn_cast<Function>(Symbol);
          Part && isFallback(*Part) && count_if(Reaches, [&](const Reach &One) {
                                         return One.Symbols.contains(Part);
                                       }) == 1)
        Part->setComdat(F->getComdat());

  // One marked function may call another, so all are extracted before any is
  // split, and all are split before an address is listed.
  SmallVector<Extract, 0> Extracts(Chosen.size());
  Extractor From(Ctx.M, Reaches, Ctx.Level.getSpeedupLevel());
  for (auto [F, Found, Carried] : zip_equal(Chosen, Reaches, Extracts))
    if (!Found.Symbols.empty()) {
      Bindings More = BindingsOf(*F);
      bindUnwinder(Ctx.M, Found, More);
      bindMath(Ctx.M, Found, More);
      Carried = From.extract(Found, More);
    }
  DenseMap<Constant *, Function *> Tests;
  for (Function *F : Chosen)
    Tests[F] = &splitOffSymbol(*F);

  for (auto [F, Carried, Why] : zip_equal(Chosen, Extracts, Refusals)) {
    for (Constant *&Symbol : Carried.Symbols)
      if (Function *Test = Tests.lookup(Symbol))
        Symbol = Test;
    buildEntryTest(*Tests[F], *F, Carried, Why);
    // A link may still find constants, which go through the test to this body.
    for (Argument &Arg : make_filter_range(F->args(), isDemanded)) {
      dropDemand(Arg);
      if (Ctx.isPreLink())
        deriveDemand(Arg);
    }
  }
  Bodies.finish();
}

} // namespace calltailor
