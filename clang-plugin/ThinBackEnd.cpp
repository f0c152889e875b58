// ThinBackEnd.cpp: a library of its own, for the back end of distributed
// ThinLTO. Clang gives no pass plugin to a compile with -fthinlto-index=, so
// this action takes that compile over.
// Invariant: the object is the one that LLD would make with the passes.
#include "common/Compat.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/LTO/LTOBackend.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace clang;
using llvm::Error;
using llvm::Expected;

namespace calltailor {
namespace {

constexpr llvm::StringLiteral OwnName = "calltailor-thinlto";

/// They are installed beside this library.
std::string passesOf(const CompilerInstance &Compiler) {
  for (StringRef Path : Compiler.getFrontendOpts().Plugins)
    if (StringRef Name = llvm::sys::path::filename(Path);
        Name.starts_with(OwnName))
      return (Path.drop_back(Name.size()) + "calltailor-passes" +
              Name.drop_front(OwnName.size()))
          .str();
  return "";
}

llvm::lto::Config configOf(const CompilerInstance &Compiler) {
  const CodeGenOptions &CodeGen = Compiler.getCodeGenOpts();
  llvm::lto::Config Config;
  Config.PassPlugins = CodeGen.PassPlugins;
  Config.PassPlugins.push_back(passesOf(Compiler));
  Config.CPU = Compiler.getTargetOpts().CPU;
  Config.RelocModel = CodeGen.RelocationModel;
  Config.OptLevel = CodeGen.OptimizationLevel;
  Config.CGOptLevel = static_cast<llvm::CodeGenOptLevel>(Config.OptLevel);
  Config.PTO.LoopVectorization = Config.PTO.SLPVectorization =
      Config.OptLevel > 1;
  Config.Options.FunctionSections = Config.Options.DataSections = true;
  Config.Options.UseInitArray = Config.Options.EmitAddrsig = true;
  Config.Options.EmulatedTLS = CodeGen.EmulatedTLS;
  Config.Options.MCOptions.ABIName = Compiler.getTargetOpts().ABI;
  Config.SampleProfile = CodeGen.SampleProfileFile;
  Config.SplitDwarfFile = CodeGen.SplitDwarfFile;
  Config.SplitDwarfOutput = CodeGen.SplitDwarfOutput;
  return Config;
}

class ThinBackEnd final : public PluginASTAction {
  ActionType getActionType() override { return ReplaceAction; }
  bool hasIRSupport() const override { return true; }
  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<ASTConsumer>();
  }

  void ExecuteAction() override {
    DiagnosticsEngine &Diags = getCompilerInstance().getDiagnostics();
    if (Error Failure = compile(getCompilerInstance()))
      Diags.Report(Diags.getCustomDiagID(DiagnosticsEngine::Error, "%0: %1"))
          << getCurrentFile() << toString(std::move(Failure));
  }

  Error compile(CompilerInstance &Compiler);
};

Error ThinBackEnd::compile(CompilerInstance &Compiler) {
  StringRef IndexFile = Compiler.getCodeGenOpts().ThinLTOIndexFile;
  if (IndexFile.empty())
    return llvm::createStringError(
        OwnName + " is only for a compile with -fthinlto-index=");
  // LLVM would take a plugin that is missing for a crash.
  if (std::string Passes = passesOf(Compiler); !llvm::sys::fs::exists(Passes))
    return llvm::createStringError(OwnName + " needs " + Passes + " beside it");
  SourceManager &Sources = Compiler.getSourceManager();
  std::unique_ptr<llvm::ModuleSummaryIndex> Index;
  llvm::LLVMContext Context;
  Context.enableDebugTypeODRUniquing();
  std::unique_ptr<llvm::Module> M;
  Expected<llvm::BitcodeModule> Stored = llvm::lto::findThinLTOModule(
      Sources.getBufferOrFake(Sources.getMainFileID()));
  if (!Stored)
    return Stored.takeError();
  if (Error Failure = Stored->parseModule(Context).moveInto(M))
    return Failure;
  if (Error Failure = llvm::getModuleSummaryIndexForFile(
                          IndexFile, /*IgnoreEmptyThinLTOIndexFile=*/true)
                          .moveInto(Index))
    return Failure;
  // The link does not need this file, but the build system wants its object.
  if (Index && Index->skipModuleByDistributedBackend()) {
    auto Empty = std::make_unique<llvm::Module>(M->getName(), Context);
    Empty->setTargetTriple(M->getTargetTriple());
    Empty->setDataLayout(M->getDataLayout());
    M = std::move(Empty);
    Index.reset();
  }
  if (!Index)
    Index = std::make_unique<llvm::ModuleSummaryIndex>(/*HaveGVs=*/false);

  std::unique_ptr<llvm::raw_pwrite_stream> Out =
      Compiler.createDefaultOutputFile(/*Binary=*/true, getCurrentFile(), "o");
  if (!Out)
    return Error::success(); // Clang has said why.
  llvm::SmallString<0> Object;
  auto AddStream = [&](unsigned, const Twine &) {
    return std::make_unique<llvm::CachedFileStream>(
        std::make_unique<llvm::raw_svector_ostream>(Object));
  };
  llvm::DenseMap<StringRef, llvm::GVSummaryMapTy> Defined;
  Index->collectDefinedGVSummariesPerModule(Defined);
  Error Failure = compat::withImportList<llvm::FunctionImporter>(
      [&](auto &Imports, auto... CodeGenOnly) {
        llvm::lto::initImportList(*M, *Index, Imports);
        return llvm::lto::thinBackend(
            configOf(Compiler), 0, AddStream, *M, *Index, Imports,
            Defined[M->getModuleIdentifier()], nullptr, CodeGenOnly...);
      });
  *Out << Object;
  return Failure;
}

const FrontendPluginRegistry::Add<ThinBackEnd>
    Registration(OwnName,
                 "runs the back end of distributed ThinLTO with the passes");

} // namespace
} // namespace calltailor
