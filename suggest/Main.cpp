// Main.cpp: calltailor-suggest's command line, and one parse of each file.
#include "suggest/Collect.h"
#include "suggest/Write.h"

#include "clang/ASTMatchers/ASTMatchFinder.h"
#include "clang/Tooling/CommonOptionsParser.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"

using namespace calltailor;
using namespace clang::ast_matchers;
using namespace clang::tooling;
using namespace llvm;

static cl::OptionCategory Category("calltailor-suggest options");
static cl::opt<bool>
    SystemHeaders("system-headers", cl::cat(Category),
                  cl::desc("Look at functions in system headers too"));
static cl::opt<bool>
    Fix("fix", cl::cat(Category),
        cl::desc("Write the marks into the sources, as macros"));

namespace {
struct Collector final : MatchFinder::MatchCallback {
  void run(const MatchFinder::MatchResult &Result) override {
    const auto &F = *Result.Nodes.getNodeAs<clang::FunctionDecl>("function");
    if (F.doesThisDeclarationHaveABody() && !F.isTemplated() &&
        !F.isImplicit() &&
        !Result.Context->getDiagnostics().hasErrorOccurred() &&
        (SystemHeaders ||
         !Result.SourceManager->isInSystemHeader(F.getLocation())))
      collectFacts(F, Found);
  }
  Facts Found;
};
} // namespace

/// The plugin stays out, and Clang's headers and ours are found from anywhere.
static ArgumentsAdjuster adjusterFor(const char *Program) {
  SmallString<128> Headers(sys::path::parent_path(sys::fs::getMainExecutable(
      Program, reinterpret_cast<void *>(&Category))));
  sys::path::append(Headers, CALLTAILOR_HEADERS_FROM_BIN);
  return combineAdjusters(
      [](CommandLineArguments Args, StringRef) {
        erase_if(Args, [](StringRef Arg) {
          return Arg.starts_with("-fplugin") ||
                 Arg.starts_with("-fpass-plugin");
        });
        return Args;
      },
      getInsertArgumentAdjuster({"-w", "-resource-dir", CALLTAILOR_RESOURCE_DIR,
                                 "-UCALLTAILOR_REQUIRE_PLUGIN", "-idirafter",
                                 Headers.str().str()},
                                ArgumentInsertPosition::END));
}

/// With no file named, the option parser loads no database.
static std::unique_ptr<CompilationDatabase> wholeProject() {
  auto &Build =
      *static_cast<cl::opt<std::string> *>(cl::getRegisteredOptions()["p"]);
  std::string Message = "name the files to read, or a build folder with -p";
  std::unique_ptr<CompilationDatabase> Database;
  if (!Build.empty())
    Database = CompilationDatabase::loadFromDirectory(Build, Message);
  if (!Database)
    errs() << "error: "
           << (Build.empty() ? ""
                             : "no compile_commands.json in " + Build + "\n")
           << Message << '\n';
  return Database;
}

int main(int Count, const char **Arguments) {
  InitLLVM Init(Count, Arguments);
  Expected<CommonOptionsParser> Options =
      CommonOptionsParser::create(Count, Arguments, Category, cl::ZeroOrMore,
                                  "Finds the parameters that are worth an "
                                  "always_specialize mark, and prints "
                                  "a marks file.\n");
  if (!Options) {
    errs() << toString(Options.takeError());
    return 1;
  }
  std::vector<std::string> Files = Options->getSourcePathList();
  std::unique_ptr<CompilationDatabase> Project;
  if (Files.empty()) {
    if (!(Project = wholeProject()))
      return 1;
    Files = Project->getAllFiles();
    sort(Files);
  }

  Facts Program;
  bool Succeeded = true;
  for (auto [Index, File] : enumerate(Files)) {
    if (Files.size() > 1)
      errs() << '[' << Index + 1 << '/' << Files.size() << "] " << File << '\n';
    ClangTool Tool(Project ? *Project : Options->getCompilations(), File);
    if (Project && Options->getArgumentsAdjuster())
      Tool.appendArgumentsAdjuster(Options->getArgumentsAdjuster());
    Tool.appendArgumentsAdjuster(adjusterFor(Arguments[0]));
    Collector Reader;
    MatchFinder Finder;
    Finder.addMatcher(functionDecl(isDefinition()).bind("function"), &Reader);
    if (Tool.run(newFrontendActionFactory(&Finder).get()) == 0) {
      Program.merge(Reader.Found);
    } else {
      errs() << "error: " << File << " does not compile and was left out\n";
      Succeeded = false;
    }
  }

  std::vector<Suggestion> Suggestions = suggest(Program);
  if (Fix)
    Succeeded &= fixSources(Suggestions);
  writeMarksFile(Suggestions, outs());
  return Succeeded ? 0 : 1;
}
