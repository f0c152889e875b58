// Plugin.cpp: what -fplugin= starts. It reads the options and the marks files,
// and adds the lowering and the passes to the compiler's pipeline.
#include "clang-plugin/ASTSupport.h"
#include "clang-plugin/Attributes.h"
#include "clang-plugin/CompilerCaches.h"
#include "clang-plugin/Dependencies.h"
#include "clang-plugin/LowerAnnotations.h"
#include "clang-plugin/MarkConsumer.h"
#include "common/Compat.h"
#include "common/IRMarks.h"
#include "common/Options.h"
#include "llvm-passes/pipeline/Pipeline.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Basic/TargetInfo.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace calltailor {

/// Options that ask nothing of a module must leave no trace in it.
static bool asksForPasses(const llvm::Module &M, const Options &Given) {
  return compat::isGPU(M) || Given.Internalize == Mode::Always ||
         Given.EliminateCalls == Mode::Always;
}

static LTOPhase phaseOf(const CompilerInstance &Compiler) {
  const CodeGenOptions &CodeGen = Compiler.getCodeGenOpts();
  const LangOptions &Language = Compiler.getLangOpts();
  if (CodeGen.PrepareForThinLTO)
    return LTOPhase::ThinPreLink;
  // Such device code is bitcode until its link, with or without -flto.
  bool IsLinkedAsBitcode = (Language.HIP && Language.CUDAIsDevice &&
                            Language.GPURelocatableDeviceCode) ||
                           (Language.OpenMPIsTargetDevice &&
                            Compiler.getTarget().getTriple().isAMDGPU());
  return CodeGen.PrepareForLTO || IsLinkedAsBitcode ? LTOPhase::FullPreLink
                                                    : LTOPhase::None;
}

static llvm::OptimizationLevel levelOf(const CodeGenOptions &CodeGen) {
  using Level = llvm::OptimizationLevel;
  if (CodeGen.OptimizeSize > 0)
    return CodeGen.OptimizeSize > 1 ? Level::Oz : Level::Os;
  return std::array{Level::O0, Level::O1, Level::O2,
                    Level::O3}[CodeGen.OptimizationLevel];
}

static llvm::PipelineTuningOptions tuningOf(const CodeGenOptions &CodeGen) {
  llvm::PipelineTuningOptions Tuning;
  Tuning.LoopUnrolling = Tuning.LoopInterleaving = CodeGen.UnrollLoops;
  Tuning.LoopVectorization = CodeGen.VectorizeLoop;
  Tuning.SLPVectorization = CodeGen.VectorizeSLP;
  return Tuning;
}

/// Whether the driver leaves optimization to a later step, which reads IR and
/// so starts no plugin of the front end.
static bool isSplitCompile(const CompilerInstance &Compiler) {
  return Compiler.getCodeGenOpts().DisableLLVMPasses &&
         (!Compiler.getCodeGenOpts().SaveTempsFilePrefix.empty() ||
          !Compiler.getLangOpts().OMPTargetTriples.empty());
}

static void addPasses(CompilerInstance &Compiler, const Options &Given,
                      const std::vector<std::string> &Settings,
                      bool HasMarksFile) {
  CodeGenOptions &CodeGen = Compiler.getCodeGenOpts();
  // Device code needs the passes of its target, and is changed in any case.
  if (const llvm::Triple &Target = Compiler.getTarget().getTriple();
      isSplitCompile(Compiler) && (Target.isAMDGPU() || Target.isNVPTX()))
    CodeGen.DisableLLVMPasses = false;
  // A failed check names the line of its call.
  if (Given.Checks &&
      CodeGen.getDebugInfo() == llvm::codegenoptions::NoDebugInfo)
    CodeGen.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
  announceFrontEnd();
  CodeGen.PassBuilderCallbacks.emplace_back(
      [Given, Settings, HasMarksFile, IsSplit = isSplitCompile(Compiler),
       Tuning = tuningOf(CodeGen),
       Where = PipelineContext{levelOf(CodeGen), phaseOf(Compiler)}](
          llvm::PassBuilder &Builder) {
        registerPasses(Builder, Where.Phase);
        beforeFirstPass(Builder, [=, &Builder](llvm::Module &M) {
          // Constants from other files may follow through this one.
          bool MayBeFollowed = Where.Phase == LTOPhase::ThinPreLink &&
                               (HasMarksFile || WrittenMarks::current().Any);
          if (MayBeFollowed)
            M.getOrInsertNamedMetadata(marks::MarkedBuild);
          if (!lowerAnnotations(M) && !asksForPasses(M, Given) &&
              !MayBeFollowed)
            return;
          for (const std::string &Setting : Settings)
            Options::store(M, Setting);
          if (IsSplit)
            runEarlyPipeline(M, Builder, Where, Tuning);
        });
      });
}

namespace {

class CalltailorAction final : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &Compiler,
                 const std::vector<std::string> &Args) override {
    for (StringRef Arg : Args) {
      if (Arg.consume_front("marks=")) {
        if (!llvm::is_contained(MarksFiles, Arg))
          MarksFiles.push_back(Arg.str());
      } else if (Arg.starts_with("stamp=")) {
        HasStamp =
            true; // It only has to be on the command line, for compiler caches.
      } else if (llvm::Error Failure = Given.set(Arg)) {
        error(Compiler.getDiagnostics(), {}, toString(std::move(Failure)));
      } else {
        Settings.push_back(Arg.str());
      }
    }
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    auto Rules = std::make_unique<RuleSet>();
    for (const std::string &Path : MarksFiles)
      for (const std::string &Message : Rules->load(Path))
        error(Compiler.getDiagnostics(), {}, Message);
    if (std::optional<std::string> Message =
            HasStamp
                ? std::nullopt
                : findBlindCache(
                      MarksFiles,
                      !Compiler.getDependencyOutputOpts().OutputFile.empty()))
      error(Compiler.getDiagnostics(), {}, *Message);

    std::vector<std::string> Inputs = MarksFiles;
    for (const std::string &Path : Compiler.getFrontendOpts().Plugins)
      if (llvm::sys::path::filename(Path).starts_with("calltailor"))
        Inputs.push_back(Path);
    addDependencies(Compiler.getPreprocessor(), std::move(Inputs));
    if (const CodeGenOptions &CodeGen = Compiler.getCodeGenOpts();
        CodeGen.OptimizeSize > 0 && !CodeGen.FunctionSections &&
        (!CodeGen.PrepareForLTO || CodeGen.PrepareForThinLTO))
      Settings.emplace_back("one-section");
    addPasses(Compiler, Given, Settings, !MarksFiles.empty());
    return makeMarkConsumer(Compiler, std::move(Rules));
  }

  std::vector<std::string> MarksFiles, Settings;
  Options Given;
  bool HasStamp = false;
};

const FrontendPluginRegistry::Add<CalltailorAction>
    Registration("calltailor", "specializes, implements and eliminates calls");

} // namespace
} // namespace calltailor
