#include "llvm-passes/pipeline/Pipeline.h"

#include "llvm-passes/implement/ForLink.h"
#include "llvm-passes/pipeline/Passes.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/ProfileData/InstrProf.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Transforms/IPO/ElimAvailExtern.h"
#include "llvm/Transforms/IPO/LowerTypeTests.h"

using namespace llvm;

namespace calltailor {
namespace {

/// The order of the passes at each extension point of a default pipeline.
class Schedule {
public:
  Schedule(ModulePassManager &Passes, PassBuilder &Builder,
           PipelineContext Where)
      : Passes(Passes), Builder(Builder), Where(Where) {}

  void start() { add<ImplementPass, ProtectPass>(Point::Start); }
  void beforeInliner() {
    add<ImplementPass, InternalizePass, ProtectPass>(Point::BeforeInliner);
  }
  void afterInliner() {
    add<ImplementPass, SpecializePass>(Point::BeforeSpecializer);
    add<ImplementPass, InternalizePass, EliminateCallsPass, EmbedPass,
        PrepareLinkPass>(Point::BeforeVectorizer);
  }
  void end() {
    add<ImplementPass, EmbedPass, PrepareLinkPass, VerifyPass>(Point::End);
  }

  // A full link has no point between its inliner and its vectorizer.
  void startFullLink() {
    add<ImplementPass, ProtectPass, SpecializePass, EmbedPass>(Point::Whole);
  }
  void endFullLink() {
    add<ImplementPass, EliminateCallsPass, EmbedPass, VerifyPass>(Point::End);
  }

private:
  template <class... Jobs> void add(Point At) {
    Where.At = At;
    (Passes.addPass(Jobs({Builder, Where})), ...);
  }

  ModulePassManager &Passes;
  PassBuilder &Builder;
  PipelineContext Where;
};

} // namespace

template <class Job> static void registerName(PassBuilder &Builder) {
  if (PassInstrumentationCallbacks *Callbacks =
          Builder.getPassInstrumentationCallbacks())
    Callbacks->addClassToPassName(Job::name(), Job::Name);
}

/// Accepts NAME and NAME<parameters>.
template <class Job> static void registerModulePass(PassBuilder &Builder) {
  registerName<Job>(Builder);
  Builder.registerPipelineParsingCallback(
      [&Builder](StringRef Text, ModulePassManager &Passes,
                 ArrayRef<PassBuilder::PipelineElement>) {
        if (!PassBuilder::checkParametrizedPassName(Text, Job::Name))
          return false;
        PassParameters Given(Builder, {});
        if (Error Failure =
                Given.parse(Text.drop_front(Job::Name.size()).trim("<>"))) {
          errs() << toString(std::move(Failure)) << '\n';
          return false;
        }
        Passes.addPass(Job(std::move(Given)));
        return true;
      });
}

static void registerNames(PassBuilder &Builder) {
#define CALLTAILOR_PASS(Class, Name) registerModulePass<Class>(Builder);
#include "llvm-passes/pipeline/Passes.def"
#undef CALLTAILOR_PASS
  registerName<ProtectFunctionPass>(Builder);
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == ProtectFunctionPass::Name)
          Passes.addPass(ProtectFunctionPass());
        return Name == ProtectFunctionPass::Name;
      });
}

/// A ThinLTO link at -O0 has no extension point and imports nothing, but
/// must_specialize and implemented_by have waited for it. It is the one
/// pipeline that lowers type tests and drops available_externally bodies
/// without having run our passes.
static void checkUnoptimizedThinLink(PassBuilder &Builder) {
  PassInstrumentationCallbacks *Callbacks =
      Builder.getPassInstrumentationCallbacks();
  if (!Callbacks)
    return;
  Callbacks->registerBeforeNonSkippedPassCallback(
      [&Builder, IsLink = false, HasRun = false](StringRef Pass,
                                                 const Any &Unit) mutable {
        IsLink |= Pass == LowerTypeTestsPass::name();
        HasRun |= Pass == ProtectPass::name();
        if (IsLink && !HasRun &&
            Pass == EliminateAvailableExternallyPass::name())
          withOwnAnalyses(const_cast<Module &>(*any_cast<const Module *>(Unit)),
                          Builder, {OptimizationLevel::O0, LTOPhase::ThinLink},
                          [](const PassContext &Ctx) {
                            reportWithoutSpecializing(Ctx);
                            serveAtLink(Ctx);
                          });
      });
}

void registerPasses(PassBuilder &Builder, LTOPhase Compile, Scope Within) {
  ModulePassManager Probe;
  if (!errorToBool(Builder.parsePassPipeline(Probe, VerifyPass::Name)))
    return; // The library is loaded twice.
  registerNames(Builder);
  checkUnoptimizedThinLink(Builder);

  // LLVM 19 tells its callbacks no phase, so each pipeline's first point does:
  // a compile has a start, a ThinLTO link begins before the inliner, and the
  // second half of a fat object begins after it.
  auto Current = std::make_shared<std::optional<LTOPhase>>();
  auto At = [&Builder, Current, Within](void (Schedule::*Add)(),
                                        LTOPhase IfFirst, bool IsLast = false) {
    return [&Builder, Current, Within, Add, IfFirst, IsLast](
               ModulePassManager &Passes, OptimizationLevel Level, auto...) {
      LTOPhase Phase = Current->value_or(IfFirst);
      *Current = IsLast ? std::nullopt : std::optional(Phase);
      (Schedule(Passes, Builder, {Level, Phase, Within}).*Add)();
    };
  };
  LTOPhase Tail = Compile == LTOPhase::None ? Compile : LTOPhase::FatObject;
  Builder.registerPipelineStartEPCallback(At(&Schedule::start, Compile));
  Builder.registerPipelineEarlySimplificationEPCallback(
      At(&Schedule::beforeInliner, LTOPhase::ThinLink));
  Builder.registerPeepholeEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel) {
        Passes.addPass(ProtectFunctionPass());
      });
  Builder.registerOptimizerEarlyEPCallback(At(&Schedule::afterInliner, Tail));
  Builder.registerOptimizerLastEPCallback(
      At(&Schedule::end, Tail, /*IsLast=*/true));
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      At(&Schedule::startFullLink, LTOPhase::FullLink));
  Builder.registerFullLinkTimeOptimizationLastEPCallback(
      At(&Schedule::endFullLink, LTOPhase::FullLink, /*IsLast=*/true));
}

void runEarlyPipeline(Module &M, PassBuilder &Compiler,
                      const PipelineContext &Where,
                      const PipelineTuningOptions &Tuning) {
  // Clang's own builder would add the sanitizers and the profiling.
  PassBuilder Plain(nullptr, Tuning);
  registerPasses(Plain, Where.Phase, Scope::EarlyPipeline);
  // Nothing refers to this list until the real pipeline lowers it.
  GlobalVariable *Unused = M.getNamedGlobal(getCoverageUnusedNamesVarName());
  if (Unused)
    Unused->setLinkage(GlobalValue::ExternalLinkage);
  withOwnAnalyses(M, Compiler, Where, [&](const PassContext &Ctx) {
    Ctx.run(!Where.optimizes() ? Plain.buildO0DefaultPipeline(Where.Level)
            : Where.isPreLink()
                ? Plain.buildThinLTOPreLinkDefaultPipeline(Where.Level)
                : Plain.buildPerModuleDefaultPipeline(Where.Level));
  });
  if (Unused)
    Unused->setLinkage(GlobalValue::InternalLinkage);
}

// The two libraries share no symbol, but LLVM keeps a table for the process.
constexpr const char *FrontEndSymbol = "calltailor.front-end";

void announceFrontEnd() {
  static char Present;
  sys::DynamicLibrary::AddSymbol(FrontEndSymbol, &Present);
}

bool hasFrontEnd() {
  return sys::DynamicLibrary::SearchForAddressOfSymbol(FrontEndSymbol) !=
         nullptr;
}

void beforeFirstPass(PassBuilder &Builder, std::function<void(Module &)> Work) {
  PassInstrumentationCallbacks *Callbacks =
      Builder.getPassInstrumentationCallbacks();
  if (!Callbacks)
    return;
  Callbacks->registerBeforeNonSkippedPassCallback(
      [Work = std::move(Work)](StringRef, const Any &Unit) mutable {
        // No analysis is cached yet, so the module may still change.
        if (const auto *M = Work ? any_cast<const Module *>(&Unit) : nullptr)
          std::exchange(Work, nullptr)(const_cast<Module &>(**M));
      });
}

} // namespace calltailor
