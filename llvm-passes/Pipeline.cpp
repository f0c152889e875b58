#include "llvm-passes/Pipeline.h"

#include "common/Options.h"
#include "llvm-passes/eliminate/EliminateCalls.h"
#include "llvm-passes/implement/Implement.h"
#include "llvm-passes/implement/Service.h"
#include "llvm-passes/internalize/Internalize.h"
#include "llvm-passes/specialize/HoldMarked.h"
#include "llvm-passes/specialize/LinkTime.h"
#include "llvm-passes/specialize/Specialize.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace calltailor {
namespace {

/// A step returns whether it changed the module.
using Step = bool (*)(const Stage &);

/// Steps that run one after the other at one point of a pipeline.
struct CalltailorPass : PassInfoMixin<CalltailorPass> {
  StringRef Name;
  ArrayRef<Step> Steps;
  PassBuilder *Builder = nullptr;
  OptimizationLevel Level = OptimizationLevel::O2;
  bool AtLink = false;
  SmallVector<std::string, 0> Settings{};

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    for (const std::string &Setting : Settings)
      Options::store(M, Setting);
    Stage S{M, Analyses, Builder, Level, AtLink};
    bool Changed = false;
    for (Step Run : Steps)
      Changed |= Run(S);
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  void printPipeline(raw_ostream &Out, function_ref<StringRef(StringRef)>) {
    Out << Name;
  }
  static bool isRequired() { return true; }
};

struct UnshieldPass : PassInfoMixin<UnshieldPass> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    unshield(F);
    return PreservedAnalyses::all();
  }
  static void printPipeline(raw_ostream &Out,
                            function_ref<StringRef(StringRef)>) {
    Out << "calltailor-unshield";
  }
  static bool isRequired() { return true; }
};

struct NamedSteps {
  StringLiteral Name;
  ArrayRef<Step> Steps;
};

} // namespace

// Calls of implementations are not all there, nor free to be inlined, before
// the last step. So a module that has any gets its calls eliminated after that.
static bool eliminateUnlessImplementing(const Stage &S) {
  return !hasStoredServices(S.M) && eliminateCallsBeforeVectorizing(S);
}

static bool finishImplementingAndEliminate(const Stage &S) {
  if (!finishImplementations(S))
    return false;
  eliminateCallsAtEnd(S);
  return true;
}

// The points of a default pipeline, in their order.
constexpr Step Protect[] = {prepareImplementations, holdMarked};
constexpr Step BeforeInlining[] = {internalizeMarked, holdMarked, shieldMarked};
constexpr Step AfterInlining[] = {implementMarked,
                                  specialize,
                                  implementMath,
                                  internalizeInformative,
                                  eliminateUnlessImplementing,
                                  freezeGeneralBodies};
constexpr Step Last[] = {thawGeneralBodies, finishImplementingAndEliminate,
                         finishForLink};
// A full link has no point between its inliner and its vectorizer.
constexpr Step FullLinkFirst[] = {prepareImplementations, finishImplementations,
                                  specialize};
constexpr Step FullLinkLast[] = {eliminateCallsAtEnd};

constexpr Step Specialize[] = {specialize};
constexpr Step Implement[] = {prepareImplementations, finishImplementations};
constexpr Step Internalize[] = {internalizeMarked};
constexpr Step EliminateCalls[] = {eliminateCallsAtEnd};

constexpr NamedSteps ProtectPoint{"calltailor-protect", Protect},
    BeforeInliningPoint{"calltailor-before-inlining", BeforeInlining},
    AfterInliningPoint{"calltailor-after-inlining", AfterInlining},
    LastPoint{"calltailor-last", Last},
    FullLinkFirstPoint{"calltailor-full-link-first", FullLinkFirst},
    FullLinkLastPoint{"calltailor-full-link-last", FullLinkLast};

constexpr NamedSteps Named[] = {{"calltailor-specialize", Specialize},
                                {"calltailor-implement", Implement},
                                {"calltailor-internalize", Internalize},
                                {"calltailor-eliminate-calls", EliminateCalls},
                                ProtectPoint,
                                BeforeInliningPoint,
                                AfterInliningPoint,
                                LastPoint,
                                FullLinkFirstPoint,
                                FullLinkLastPoint};

/// Accepts NAME and NAME<key=value;...>.
static bool parsePass(StringRef Text, ModulePassManager &Passes,
                      ArrayRef<PassBuilder::PipelineElement>) {
  for (const NamedSteps &Candidate : Named) {
    if (!PassBuilder::checkParametrizedPassName(Text, Candidate.Name))
      continue;
    CalltailorPass Pass{{}, Candidate.Name, Candidate.Steps};
    SmallVector<StringRef> Settings;
    Text.drop_front(Candidate.Name.size())
        .trim("<>")
        .split(Settings, ';', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
    for (StringRef Setting : Settings) {
      if (Error Failure = Options().set(Setting)) {
        errs() << toString(std::move(Failure)) << '\n';
        return false;
      }
      Pass.Settings.push_back(Setting.str());
    }
    Passes.addPass(std::move(Pass));
    return true;
  }
  return false;
}

void addProtection(ModulePassManager &Passes) {
  Passes.addPass(CalltailorPass{{}, ProtectPoint.Name, ProtectPoint.Steps});
}

void registerPasses(PassBuilder &Builder) {
  ModulePassManager Probe;
  if (!errorToBool(Builder.parsePassPipeline(Probe, ProtectPoint.Name)))
    return;
  Builder.registerPipelineParsingCallback(parsePass);
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name != "calltailor-unshield")
          return false;
        Passes.addPass(UnshieldPass());
        return true;
      });

  // Only a linker's pipeline lacks the start.
  auto AtLink = std::make_shared<bool>(true);
  Builder.registerPipelineStartEPCallback(
      [AtLink](ModulePassManager &Passes, OptimizationLevel) {
        *AtLink = false;
        addProtection(Passes);
      });
  auto Add = [&Builder, AtLink](NamedSteps Point) {
    return [&Builder, AtLink, Point](ModulePassManager &Passes,
                                     OptimizationLevel Level, auto...) {
      Passes.addPass(CalltailorPass{
          {}, Point.Name, Point.Steps, &Builder, Level, *AtLink});
    };
  };
  Builder.registerPipelineEarlySimplificationEPCallback(
      Add(BeforeInliningPoint));
  // The first point after LLVM's own specializer.
  Builder.registerPeepholeEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel) {
        Passes.addPass(UnshieldPass());
      });
  Builder.registerOptimizerEarlyEPCallback(Add(AfterInliningPoint));
  Builder.registerOptimizerLastEPCallback(Add(LastPoint));
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      Add(FullLinkFirstPoint));
  Builder.registerFullLinkTimeOptimizationLastEPCallback(
      Add(FullLinkLastPoint));
}

} // namespace calltailor
