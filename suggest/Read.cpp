#include "suggest/Read.h"

#include "suggest/Declarations.h"
#include "suggest/Survey.h"

#include "clang/AST/ASTContext.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/IR/Module.h"

using namespace clang;
using namespace clang::tooling;

namespace calltailor {
namespace {

struct OneCommand final : CompilationDatabase {
  explicit OneCommand(const CompileCommand &Line) : Line(Line) {}
  std::vector<CompileCommand> getCompileCommands(StringRef) const override {
    return {Line};
  }
  const CompileCommand &Line;
};

class ReadAction final : public ASTFrontendAction {
public:
  ReadAction(const Command &File, ReadOptions Options, FileFacts &Into)
      : File(File), Options(Options), Into(Into) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef Name) override {
    if (File.IsTest || File.IsRepeat)
      return std::make_unique<ASTConsumer>();
    std::unique_ptr<CodeGenerator> New(CreateLLVMCodeGen(
        Compiler.getDiagnostics(), Name, &Compiler.getVirtualFileSystem(),
        Compiler.getHeaderSearchOpts(), Compiler.getPreprocessorOpts(),
        Compiler.getCodeGenOpts(), Context));
    Generator = New.get();
    return New;
  }

  void EndSourceFileAction() override {
    CompilerInstance &Compiler = getCompilerInstance();
    if (Compiler.getDiagnostics().hasErrorOccurred())
      return;
    Into.Names = namesIn(Compiler.getASTContext());
    llvm::Module *M = Generator ? Generator->GetModule() : nullptr;
    if (!M)
      return;
    Candidates Found;
    for (llvm::Function &Code : *M)
      if (std::optional<Candidate> One = candidateFor(Code))
        Found.emplace(Code.getName(), std::move(*One));
    Context.setDiscardValueNames(true);
    Into.Code = survey(*M, std::move(Found),
                       {Compiler.getCodeGenOpts().OptimizationLevel == 3
                            ? llvm::OptimizationLevel::O3
                            : llvm::OptimizationLevel::O2,
                        File.Optimizes, Options.HasProfile});
  }

  std::optional<Candidate> candidateFor(llvm::Function &Code) const {
    const auto *F = dyn_cast_or_null<FunctionDecl>(
        Generator->GetDeclForMangledName(Code.getName()));
    if (Code.isDeclarationForLinker() || !F || !F->isDefined(F))
      return std::nullopt;
    bool IsOwn = !isInSystemHeader(
        *F, getCompilerInstance().getPreprocessor().getHeaderSearchInfo());
    return IsOwn || Options.SystemHeaders ? candidateOf(*F, Code, IsOwn)
                                          : std::nullopt;
  }

  const Command &File;
  ReadOptions Options;
  FileFacts &Into;
  llvm::LLVMContext Context;
  CodeGenerator *Generator = nullptr;
};

struct ReadFactory final : FrontendActionFactory {
  ReadFactory(const Command &File, ReadOptions Options)
      : File(File), Options(Options) {}
  std::unique_ptr<FrontendAction> create() override {
    return std::make_unique<ReadAction>(File, Options, Found);
  }
  const Command &File;
  ReadOptions Options;
  FileFacts Found;
};

} // namespace

std::optional<FileFacts> readFile(const Command &File, ReadOptions Options) {
  // ClangTool would abort.
  if (!llvm::sys::fs::is_directory(File.Line.Directory)) {
    llvm::errs() << "error: no such directory: " + File.Line.Directory + "\n";
    return std::nullopt;
  }
  OneCommand Database(File.Line);
  // This file system has a working directory of its own.
  ClangTool Tool(Database, File.Line.Filename,
                 std::make_shared<PCHContainerOperations>(),
                 llvm::vfs::createPhysicalFileSystem());
  Tool.setPrintErrorMessage(false);
  ReadFactory Reader(File, Options);
  if (Tool.run(&Reader) != 0)
    return std::nullopt;
  return std::move(Reader.Found);
}

} // namespace calltailor
