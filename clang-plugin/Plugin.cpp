// Plugin.cpp: what -fplugin= starts. It reads the options and the marks files,
// and adds the lowering and the passes to the compiler's pipeline.
#include "clang-plugin/ASTSupport.h"
#include "clang-plugin/LowerAnnotations.h"
#include "clang-plugin/MarkConsumer.h"
#include "common/Compat.h"
#include "common/Options.h"
#include "llvm-passes/pipeline/Pipeline.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace calltailor {

/// Puts a file in the output of -MD.
static void addDependency(CompilerInstance &Compiler, StringRef Path) {
  OptionalFileEntryRef File =
      Compiler.getFileManager().getOptionalFileRef(Path);
  if (PPCallbacks *Listeners = Compiler.getPreprocessor().getPPCallbacks();
      Listeners && File)
    Listeners->HasInclude({}, Path, /*IsAngled=*/false, File, SrcMgr::C_User);
}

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
  return CodeGen.PrepareForLTO || (Language.HIP && Language.CUDAIsDevice &&
                                   Language.GPURelocatableDeviceCode)
             ? LTOPhase::FullPreLink
             : LTOPhase::None;
}

static void addPasses(CompilerInstance &Compiler, const Options &Given,
                      const std::vector<std::string> &Settings) {
  CodeGenOptions &CodeGen = Compiler.getCodeGenOpts();
  // -save-temps leaves optimization to a later step that loads no AST plugin.
  if (!CodeGen.SaveTempsFilePrefix.empty())
    CodeGen.DisableLLVMPasses = false;
  announceFrontEnd();
  CodeGen.PassBuilderCallbacks.emplace_back(
      [Given, Settings, Phase = phaseOf(Compiler)](llvm::PassBuilder &Builder) {
        registerPasses(Builder, Phase);
        beforeFirstPass(Builder, [Given, Settings](llvm::Module &M) {
          if (lowerAnnotations(M) || asksForPasses(M, Given))
            for (const std::string &Setting : Settings)
              Options::store(M, Setting);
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
        continue; // It only has to be on the command line, for compiler caches.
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
    for (const std::string &Path : MarksFiles) {
      for (const std::string &Message : Rules->load(Path))
        error(Compiler.getDiagnostics(), {}, Message);
      addDependency(Compiler, Path);
    }
    for (const std::string &Path : Compiler.getFrontendOpts().Plugins)
      if (llvm::sys::path::filename(Path).starts_with("calltailor"))
        addDependency(Compiler, Path);
    addPasses(Compiler, Given, Settings);
    return makeMarkConsumer(Compiler, std::move(Rules));
  }

  std::vector<std::string> MarksFiles, Settings;
  Options Given;
};

const FrontendPluginRegistry::Add<CalltailorAction>
    Registration("calltailor", "specializes, implements and eliminates calls");

} // namespace
} // namespace calltailor
