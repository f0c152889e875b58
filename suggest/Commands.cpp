#include "suggest/Commands.h"

#include "clang/Driver/Driver.h"
#include "clang/Tooling/JSONCompilationDatabase.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/VirtualFileSystem.h"

#include <map>
#include <set>

using namespace clang::tooling;
using namespace llvm;

namespace calltailor {

Expected<std::unique_ptr<CompilationDatabase>> loadDatabase(StringRef Build) {
  std::string Message;
  if (sys::fs::is_directory(Build)) {
    if (auto Found =
            CompilationDatabase::autoDetectFromDirectory(Build, Message))
      return Found;
    return createStringError("no compile_commands.json in " + Build);
  }
  auto Found = JSONCompilationDatabase::loadFromFile(
      Build, Message, JSONCommandLineSyntax::AutoDetect);
  if (!Found)
    return createStringError(Build + ": " + Message);
  return inferTargetAndDriverMode(inferMissingCompileCommands(
      expandResponseFiles(std::move(Found), vfs::getRealFileSystem())));
}

/// A precompiled header may be missing or stale, so its text is read instead.
static void replacePrecompiledHeader(CompileCommand &Line) {
  std::vector<std::string> &Args = Line.CommandLine;
  auto Flag = find(Args, "-include-pch");
  if (Flag == Args.end() || Flag == Args.begin())
    return;
  int IsWrapped = Flag[-1] == "-Xclang";
  if (Args.end() - Flag < 2 + IsWrapped)
    return;
  auto Path = Flag + 1 + IsWrapped;
  SmallString<128> Header(StringRef(*Path).rsplit('.').first);
  if (sys::path::is_relative(Header))
    Header = Line.Directory + "/" + Header.str().str();
  if (is_contained(Args, "-include")) {
    Args.erase(Flag - IsWrapped, Path + 1);
  } else if (sys::fs::is_regular_file(Header)) {
    *Flag = "-include";
    *Path = Header.str();
  }
}

/// A build with GCC may have flags that Clang does not know.
static void dropUnknownFlags(CompileCommand &Line,
                             std::set<std::string> &Into) {
  using namespace clang;
  using namespace clang::driver;
  SmallVector<const char *> Args;
  for (const std::string &Arg : Line.CommandLine)
    Args.push_back(Arg.c_str());
  unsigned MissingIndex, MissingCount;
  for (const opt::Arg *Flag :
       getDriverOptTable().ParseArgs(Args, MissingIndex, MissingCount))
    if (Flag->getOption().getKind() == opt::Option::UnknownClass)
      Into.insert(Args[Flag->getIndex()]);
  erase_if(Line.CommandLine, [&](auto &Arg) { return Into.count(Arg); });
}

static Command adjust(CompileCommand Line) {
  std::vector<std::string> &Args = Line.CommandLine;
  Regex Unwanted("^(-f(plugin|pass-plugin|profile-|coverage-|test-coverage|"
                 "sanitize)|--coverage$)");
  erase_if(Args, [&](StringRef Arg) { return Unwanted.match(Arg); });
  replacePrecompiledHeader(Line);
  StringRef Level = "-O0";
  for (StringRef Arg : Args)
    Level = Arg.starts_with("-O") ? Arg : Level;
  bool Optimizes = Level != "-O0";
  std::vector<std::string> More{"-w", "-g0", "-fno-discard-value-names"};
  if (!Optimizes)
    More.emplace_back("-O2");
  Args = getInsertArgumentAdjuster(More, ArgumentInsertPosition::END)(Args, "");
  return {std::move(Line), /*IsTest=*/false, /*IsRepeat=*/false, Optimizes};
}

static bool isSourceCode(const CompileCommand &Line) {
  return !is_contained({".s", ".S", ".sx", ".asm", ".rc"},
                       sys::path::extension(Line.Filename)) &&
         !is_contained(Line.CommandLine, "-emit-pch");
}

static bool hasTwoSides(const CompileCommand &Line) {
  auto Has = [&](StringRef Pattern) {
    return Regex(Pattern).match(" " + join(Line.CommandLine, " ") + " ");
  };
  return Has("(\\.(hip|cu)| -x ?(hip|cuda)) ") &&
         !Has(" --(cuda|offload)-(host|device)-only ");
}

/// Goes by the names below the folder that holds all files. Where there are
/// only tests, they are what the user asks about.
static void findTests(MutableArrayRef<Command> All,
                      ArrayRef<std::string> Paths) {
  StringRef Root = sys::path::parent_path(Paths.front());
  for (StringRef Path : Paths)
    while (!Root.empty() && !Path.starts_with((Root + "/").str()))
      Root = sys::path::parent_path(Root);
  Regex Test("(^|[/_.-])((unit|g|self|run|all)?test(s|suite|ing)?|TESTS?)"
             "[/_.0-9A-Z-]|Test(s|ing)?[/_.0-9A-Z-]|/test[^/]*$|unittest|"
             "(^|[/_.-])fuzz[^y]|Fuzz[^y]");
  for (auto [One, Path] : zip_equal(All, Paths))
    One.IsTest = Test.match(StringRef(Path).drop_front(Root.size()));
  if (all_of(All, std::mem_fn(&Command::IsTest)))
    for (Command &One : All)
      One.IsTest = false;
}

static std::string pathOf(const CompileCommand &Line) {
  SmallString<128> Path(Line.Filename);
  if (sys::path::is_relative(Path))
    Path = Line.Directory + "/" + Line.Filename;
  Path = getAbsolutePath(Path);
  sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
  return Path.str().str();
}

static std::vector<CompileCommand> linesFor(const CompilationDatabase &Database,
                                            ArrayRef<std::string> Files) {
  std::vector<CompileCommand> Lines;
  for (const std::string &File : Files)
    append_range(Lines, Database.getCompileCommands(getAbsolutePath(File)));
  return Files.empty() ? Database.getAllCompileCommands() : Lines;
}

std::vector<Command> commandsFor(const CompilationDatabase &Database,
                                 ArrayRef<std::string> Files) {
  std::multimap<std::string, CompileCommand> ByPath;
  for (const CompileCommand &Line : linesFor(Database, Files))
    if (isSourceCode(Line))
      ByPath.emplace(pathOf(Line), Line);
  std::vector<Command> All;
  std::vector<std::string> Paths;
  std::set<std::string> Unknown;
  for (auto &[Path, Line] : ByPath) {
    dropUnknownFlags(Line, Unknown);
    All.push_back(adjust(std::move(Line)));
    All.back().IsRepeat = !Paths.empty() && Paths.back() == Path;
    // Clang's tools read only the host's side by themselves.
    if (hasTwoSides(All.back().Line)) {
      Command Device = All.back();
      std::vector<std::string> &Args = Device.Line.CommandLine;
      Args.insert(Args.begin() + 1, "--cuda-device-only");
      All.push_back(std::move(Device));
    }
    Paths.resize(All.size(), Path);
  }
  if (!Unknown.empty())
    errs() << "note: ignoring flags that Clang does not know: "
           << join(Unknown, " ") << '\n';
  if (!All.empty())
    findTests(All, Paths);
  return All;
}

} // namespace calltailor
