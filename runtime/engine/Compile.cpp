// Compile.cpp: the engine's entry. It takes a site's bitcode through the steps
// to running code, each time in a context of its own.
// Invariant: whatever LLVM has to say becomes a message, and never ends the
// process or reaches its standard error.
#include "common/Limits.h"
#include "runtime/engine/Loader.h"
#include "runtime/engine/Retarget.h"
#include "runtime/engine/RoundingMode.h"
#include "runtime/engine/Specialize.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

namespace calltailor::jit {
namespace {

/// It is never destroyed, since copies may run until the process has ended.
struct Session {
  Error start();

  TargetMachine *Target = nullptr;
  Loader *Linker = nullptr;
  uint64_t Compiles = 0;
};

struct Messages final : DiagnosticHandler {
  Messages(std::string &FirstError, std::string &Note)
      : FirstError(FirstError), Note(Note) {}

  bool handleDiagnostics(const DiagnosticInfo &Said) override {
    std::string &Text = Said.getSeverity() == DS_Error ? FirstError : Note;
    if (const auto *Ours = dyn_cast<DiagnosticInfoOptimizationFailure>(&Said);
        Ours && Text.empty() && Ours->getPassName().starts_with("calltailor")) {
      Text = Ours->getMsg();
    } else if (Said.getSeverity() == DS_Error && Text.empty()) {
      raw_string_ostream Out(Text);
      DiagnosticPrinterRawOStream Printer(Out);
      Said.print(Printer);
    }
    return true;
  }

  std::string &FirstError, &Note;
};

} // namespace

Error Session::start() {
  if (Linker)
    return Error::success();
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  // The functions' attributes choose the processor.
  orc::JITTargetMachineBuilder Choice(Triple{HostTriple});
  Choice.setCPU("x86-64")
      .setRelocationModel(Reloc::PIC_)
      .setCodeModel(CodeModel::Small);
  Expected<std::unique_ptr<TargetMachine>> Made = Choice.createTargetMachine();
  if (!Made)
    return Made.takeError();
  Target = Made->release();
  return Loader::create(Choice).moveInto(Linker);
}

static Expected<std::unique_ptr<LoadedCopy>> compile(Request &Asked,
                                                     std::string &Note) {
  static Session State;
  if (Error Failure = State.start())
    return Failure;
  LLVMContext Context;
  std::string FirstError;
  Context.setDiagnosticHandler(std::make_unique<Messages>(FirstError, Note));
  Context.setDiscardValueNames(true);

  std::unique_ptr<Module> M;
  if (Error Failure =
          parseBitcodeFile({{Asked.At->Bitcode, Asked.At->BitcodeSize}, ""},
                           Context)
              .moveInto(M))
    return Failure;

  Symbols Program(*M, *Asked.At);
  StringRef Original =
      GlobalValue::dropLLVMManglingEscape(Program.marked().getName());
  Original.consume_back(LocalSuffix);
  std::string Name = (Original + ".jit." + Twine(++State.Compiles)).str();
  bool Rounds = dependsOnMode(*M);
  keepMathCalls(*M);
  retargetToHost(*M);
  fenceRounding(*M);
  Snapshot Taken = takeSnapshot(Asked, Program);
  if (Taken.IsPartial)
    Note = "so much frozen data is reached that some is read at run time";
  if (Error Failure =
          specializeMarked(Program, Taken.Known, Name, *State.Target,
                           Asked.Explains ? &Note : nullptr))
    return Failure;

  if (Rounds)
    requireNearest(*M->getFunction("\1" + Name), Asked.At->General);

  raw_string_ostream Faults(FirstError);
  if (verifyModule(*M, &Faults))
    return createStringError(
        "its copy is invalid, which is a bug in calltailor: " + FirstError);
  std::unique_ptr<MemoryBuffer> Object;
  if (Error Failure = orc::SimpleCompiler(*State.Target)(*M).moveInto(Object))
    return Failure;
  if (!FirstError.empty())
    return createStringError("its copy does not compile: " + FirstError);
  return State.Linker->load(*Object, Name, Program);
}

/// LLVM has one handler for the process, whose other threads may use it too.
static thread_local Request *Running;

static void leave(void *, const char *Why, bool) {
  if (!Running) {
    errs() << "LLVM ERROR: " << Why << '\n';
    return;
  }
  remove_fatal_error_handler();
  remove_bad_alloc_error_handler();
  Running->abandon(Why);
}

static void compileCopy(Request &Asked, Compiled &Result) {
  Running = &Asked;
  ScopedFatalErrorHandler Fatal(leave);
  install_bad_alloc_error_handler(leave);
  std::string Message;
  std::unique_ptr<LoadedCopy> Copy;
  if (Error Failure = compile(Asked, Message).moveInto(Copy)) {
    Message = toString(std::move(Failure));
  } else {
    if (Asked.WritesPerfMap)
      Copy->Visible->writePerfMap();
    Result.Code = Copy->Code;
    Result.Bytes = Copy->Bytes;
    Result.Handle = Copy.release();
  }
  copy(StringRef(Message).split('\n').first.take_front(sizeof Result.Message -
                                                       1),
       Result.Message);
  remove_bad_alloc_error_handler();
  Running = nullptr;
}

static void freeCopy(void *Handle) { delete static_cast<LoadedCopy *>(Handle); }

} // namespace calltailor::jit

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const calltailor::jit::EngineInterface calltailor_jit_engine = {
    CALLTAILOR_VERSION, calltailor::jit::compileCopy,
    calltailor::jit::freeCopy};
