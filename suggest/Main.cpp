// Main.cpp: calltailor-suggest's command line. It reads the files, lets the
// engine try the candidates, and writes the marks that pay.
#include "suggest/Declarations.h"
#include "suggest/Fix.h"
#include "suggest/Read.h"
#include "suggest/Write.h"

#include "clang/Tooling/ArgumentsAdjusters.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/ProfileData/InstrProfReader.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/VirtualFileSystem.h"

#include <mutex>

using namespace calltailor;
using namespace clang::tooling;
using namespace llvm;

static cl::OptionCategory Category("calltailor-suggest options");
static cl::list<std::string> Named(cl::Positional, cl::cat(Category),
                                   cl::desc("[FILE...] [-- COMPILER_FLAG...]"));
static cl::opt<std::string>
    Build("p", cl::cat(Category), cl::value_desc("path"),
          cl::desc("A compile_commands.json, or its folder"));
static cl::opt<std::string>
    Profile("profile", cl::cat(Category), cl::value_desc("file.profdata"),
            cl::desc("Weigh by a profile from -fprofile-instr-generate"));
static cl::opt<bool>
    SystemHeaders("system-headers", cl::cat(Category),
                  cl::desc("Propose marks in system headers too"));
static cl::opt<bool>
    Fix("fix", cl::cat(Category),
        cl::desc("Write the marks into the sources, as macros"));
static cl::opt<unsigned>
    Jobs("j", cl::cat(Category), cl::Prefix, cl::value_desc("number"),
         cl::desc("Threads to use; by default one for each core"));
static cl::list<std::string>
    FlagsAfter("extra-arg", cl::cat(Category),
               cl::desc("A compiler flag to add at the end"));
static cl::list<std::string>
    FlagsBefore("extra-arg-before", cl::cat(Category),
                cl::desc("A compiler flag to add at the start"));
static cl::extrahelp Example(R"(
EXAMPLE:

  calltailor-suggest -p build --profile=run.profdata > project.marks
  clang -O2 -fplugin=PLUGIN -fplugin-arg-calltailor-marks=project.marks ...
)");

static ExitOnError OrExit("error: ");

static std::vector<Command>
findCommands(std::unique_ptr<CompilationDatabase> Database) {
  std::string Message;
  if (!Database && !Build.empty())
    Database = OrExit(loadDatabase(Build));
  if (!Database && !Named.empty())
    Database =
        CompilationDatabase::autoDetectFromSource(Named.front(), Message);
  if (!Database)
    Database = std::make_unique<FixedCompilationDatabase>(
        ".", std::vector<std::string>());
  std::vector<Command> All = commandsFor(*Database, Named);
  if (All.empty())
    OrExit(createStringError(
        "name the source files to read, or a build folder with -p"));
  return All;
}

static std::string checkedProfile() {
  auto Reader =
      IndexedInstrProfReader::create(Profile, *vfs::getRealFileSystem());
  if (!Reader)
    OrExit(createFileError(Profile, Reader.takeError()));
  if ((*Reader)->isIRLevelProfile())
    OrExit(
        createStringError(Profile + " is not from -fprofile-instr-generate"));
  // Clang reads the counts of system headers only if it would write them.
  cl::getRegisteredOptions()
      .lookup("system-headers-coverage")
      ->addOccurrence(0, "", "true");
  SmallString<128> Path(Profile);
  OrExit(errorCodeToError(sys::fs::make_absolute(Path)));
  return Path.str().str();
}

/// Clang's headers and ours are found from anywhere.
static ArgumentsAdjuster ownFlags(const char *Program) {
  SmallString<128> Headers(sys::path::parent_path(sys::fs::getMainExecutable(
      Program, reinterpret_cast<void *>(&Category))));
  sys::path::append(Headers, CALLTAILOR_HEADERS_FROM_BIN);
  CommandLineArguments After = FlagsAfter;
  After.insert(After.end(), {"-resource-dir", CALLTAILOR_RESOURCE_DIR,
                             "-idirafter", Headers.str().str()});
  if (!Profile.empty())
    After.push_back("-fprofile-instr-use=" + checkedProfile());
  return combineAdjusters(
      getInsertArgumentAdjuster(FlagsBefore, ArgumentInsertPosition::BEGIN),
      getInsertArgumentAdjuster(After, ArgumentInsertPosition::END));
}

/// Returns whether every file compiles.
static bool readProject(ArrayRef<Command> All, Project &Into) {
  Into.Units.resize(All.size());
  std::mutex Turn;
  size_t Done = 0;
  bool Succeeded = true;
  parallelFor(0, All.size(), [&](size_t Index) {
    std::optional<FileFacts> Found =
        readFile(All[Index], {SystemHeaders, Into.HasProfile});
    std::lock_guard Lock(Turn);
    const std::string &Name = All[Index].Line.Filename;
    if (All.size() > 1)
      errs() << '[' << ++Done << '/' << All.size() << "] " << Name
             << (All[Index].IsTest ? " is a test, and does not count\n" : "\n");
    if (!Found) {
      errs() << "error: " << Name << " does not compile and was left out\n";
      Succeeded = false;
      return;
    }
    Into.Units[Index] = std::move(Found->Code);
    mergeNames(Into.Names, std::move(Found->Names));
  });
  return Succeeded;
}

static bool hasRun(const Project &Whole) {
  return any_of(Whole.Units, [](const Unit &File) {
    return any_of(File.Functions,
                  [](const auto &Entry) { return Entry.second.Count > 0; });
  });
}

static void printNextSteps(const Advice &Found, bool HasEdited) {
  if (HasEdited)
    errs()
        << "note: next, build with the plugin, and measure. In CMake, link "
           "calltailor::calltailor; elsewhere add the -fplugin= and -I flags "
           "of `pkg-config --cflags calltailor`\n";
  if (Fix && !Found.Suggestions.empty())
    errs() << "note: the rules on standard output are for code that was not "
              "edited; pass them in a marks file\n";
  if (any_of(Found.Suggestions, std::mem_fn(&Suggestion::NeedsLTO)))
    errs() << "note: some rules need LTO: compile with -flto or -flto=thin, "
              "and load the passes into the linker\n";
  if (Found.Withheld > 0)
    errs() << "note: marks on " << Found.Withheld
           << " more function(s) add much code; --profile shows whether they "
              "pay\n";
  if (Found.Untried > 0)
    errs() << "note: " << Found.Untried
           << " function(s) were not tried, since their copies would take too "
              "long\n";
  if (!HasEdited && Found.Suggestions.empty())
    errs() << "note: nothing to propose: no new mark is expected to pay\n";
}

int main(int Count, const char **Arguments) {
  InitLLVM Init(Count, Arguments);
  std::string Message;
  std::unique_ptr<CompilationDatabase> Given =
      FixedCompilationDatabase::loadFromCommandLine(Count, Arguments, Message);
  if (!Message.empty())
    OrExit(createStringError(Message));
  cl::HideUnrelatedOptions(Category);
  cl::SetVersionPrinter([](raw_ostream &Out) {
    Out << "calltailor-suggest " CALLTAILOR_RELEASE
           ", for LLVM " LLVM_VERSION_STRING "\n";
  });
  cl::ParseCommandLineOptions(
      Count, Arguments,
      "Tries marks on a project, and prints a marks file of those that pay.\n");
  parallel::strategy = hardware_concurrency(Jobs);
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();

  std::vector<Command> All = findCommands(std::move(Given));
  ArgumentsAdjuster Adjust = ownFlags(Arguments[0]);
  for (Command &One : All)
    One.Line.CommandLine = Adjust(One.Line.CommandLine, One.Line.Filename);
  Project Whole;
  Whole.HasProfile = !Profile.empty();
  bool Succeeded = readProject(All, Whole);
  if (Whole.HasProfile && !hasRun(Whole))
    OrExit(createStringError(Profile +
                             " has no counts for these files as they are now"));

  Advice Found = advise(Whole);
  FixResult Edits = Fix ? fixSources(Found.Suggestions) : FixResult();
  writeMarksFile(Found, outs());
  outs().flush();
  printNextSteps(Found, Edits.HasEdited);
  return Succeeded && !Edits.HasFailed ? 0 : 1;
}
