// Compile.cpp: the engine's entry. It takes a site's bitcode through the steps
// to code in the program, each time in a context of its own.
// Invariant: whatever LLVM has to say becomes a message for the program's log.
#include "common/IRMarks.h"
#include "runtime/engine/CompilePaths.h"
#include "runtime/engine/CountCalls.h"
#include "runtime/engine/Files.h"
#include "runtime/engine/Linker.h"
#include "runtime/engine/Retarget.h"
#include "runtime/engine/RoundingMode.h"
#include "runtime/engine/Specialize.h"
#include "runtime/engine/TurnAway.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Transforms/Scalar/LowerMatrixIntrinsics.h"

#include <chrono>

using namespace llvm;

namespace calltailor::jit {
namespace {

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

static TargetMachine &hostMachine() {
  static std::unique_ptr<TargetMachine> Only = [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    InitializeNativeTargetAsmParser();
    // The functions' attributes choose the processor.
    return cantFail(orc::JITTargetMachineBuilder(Triple{HostTriple})
                        .setCPU("x86-64")
                        .setRelocationModel(Reloc::PIC_)
                        .setCodeModel(CodeModel::Small)
                        .createTargetMachine());
  }();
  return *Only;
}

/// Only a compile with -fenable-matrix has this pass, and late. Here it comes
/// first, so that the later steps see each operation that rounds.
static void lowerMatrices(Module &M) {
  if (none_of(M, [](Function &F) {
        return F.getName().starts_with("llvm.matrix.");
      }))
    return;
  withOptimizer(M, hostMachine(), [](const PassContext &Ctx) {
    Ctx.run(createModuleToFunctionPassAdaptor(
        LowerMatrixIntrinsicsPass(/*Minimal=*/true)));
  });
}

static Error checkFresh(const Program &Running) {
  return Running.IsStale ? createStringError("its data is gone")
                         : Error::success();
}

static Error compileKey(Program &Running, Symbols &Names,
                        const std::string &Name, bool Rounds,
                        std::string &Note) {
  const Request &Asked = Running.Asked;
  Module &M = *Names.marked().getParent();
  // A machine's slot leads to a copy without a look at the mode, or at the key.
  bool HasSlot = Asked.Slots != 0;
  SmallVector<std::pair<unsigned, uint64_t>> Tested;
  if (HasSlot) {
    for (Function &F : M)
      fenceRounding(F);
    for (auto [Arg, Word] :
         zip_equal(make_filter_range(Names.marked().args(), marks::isKey),
                   Running.Key))
      if (Word != 0)
        Tested.emplace_back(Arg.getArgNo(), Word);
  } else {
    fenceRounding(M);
  }
  Snapshot Taken = takeSnapshot(Running, Names);
  if (Error Failure = checkFresh(Running))
    return Failure;
  if (Taken.Known.facts().empty())
    return createStringError("none of its pointers is frozen");
  if (Taken.IsPartial)
    Note = "so much frozen data is reached that some is read at run time";
  if (*Asked.DumpFolder)
    if (Error Failure =
            dumpRequest(Names.marked(), Taken.Known, Asked.DumpFolder, Name))
      Note = "the request cannot be dumped: " + toString(std::move(Failure));
  if (Error Failure =
          specializeMarked(Running, Names, Taken.Known, Name, hostMachine(),
                           Asked.Explains ? &Note : nullptr))
    return Failure;

  Function &Entry = *M.getFunction("\1" + Name);

  // For the rest of a call, the library has looked at the mode.
  if (Rounds && Asked.General != 0)
    turnAwayIf(Entry, Asked.General, roundsOtherwise);
  if (HasSlot)
    turnAwayIf(Entry, Asked.Miss, [&](IRBuilderBase &Builder) {
      Value *Differs = Builder.getFalse();
      for (auto [Position, Word] : Tested) {
        Value *Given = Entry.getArg(Position);
        if (Position > 0)
          Given = Builder.CreatePtrToInt(Given, Builder.getInt64Ty());
        Differs = Builder.CreateOr(
            Builder.CreateICmpNE(Given,
                                 ConstantInt::get(Given->getType(), Word)),
            Differs);
      }
      return Differs;
    });

  return Error::success();
}

static Expected<LinkedCopy> compile(Program &Running, std::string &Note,
                                    bool &CountsCalls) {
  const Request &Asked = Running.Asked;
  LLVMContext Context;
  std::string FirstError;
  Context.setDiagnosticHandler(std::make_unique<Messages>(FirstError, Note));
  Context.setDiscardValueNames(true);

  std::unique_ptr<Module> M;
  std::string Bitcode = Running.read(Asked.Bitcode);
  if (Error Failure = parseBitcodeFile({Bitcode, ""}, Context).moveInto(M))
    return Failure;

  Symbols Names(*M, Running);
  if (Error Failure = checkFresh(Running))
    return Failure;
  StringRef Original =
      GlobalValue::dropLLVMManglingEscape(Names.marked().getName());
  Original.consume_back(LocalSuffix);
  Original.consume_back(".tailored.model");
  std::string Name = (Original + ".jit." + Twine(Asked.Number)).str();
  lowerMatrices(*M);
  bool Rounds = dependsOnMode(*M);
  keepSubnormals(*M);
  keepMathCalls(*M);
  retargetToHost(*M, Asked.Features);
  if (Error Failure =
          Asked.Records.Size > 0
              ? compilePaths(Running, Names, Name, hostMachine(), Note)
              : compileKey(Running, Names, Name, Rounds, Note))
    return Failure;
  fenceUnfolded(*M);
  Function &Entry = *M->getFunction("\1" + Name);
  if ((CountsCalls =
           Asked.Counters != 0 && canCountCalls(Entry, Asked.General)))
    countCalls(Entry, Asked.Counters);

  raw_string_ostream Faults(FirstError);
  if (verifyModule(*M, &Faults))
    return createStringError(
        "its copy is invalid, which is a bug in calltailor: " + FirstError);
  std::unique_ptr<MemoryBuffer> Object;
  if (Error Failure = orc::SimpleCompiler(hostMachine())(*M).moveInto(Object))
    return Failure;
  if (!FirstError.empty())
    return createStringError("its copy does not compile: " + FirstError);
  return linkInto(Running, *Object, Name, Names);
}

/// LLVM cannot go on after these, so the next request gets a new worker.
static void reportFatalErrorsTo(Channel &With) {
  static Channel *Current = nullptr;
  if (std::exchange(Current, &With))
    return;
  install_fatal_error_handler([](void *, const char *Why, bool) {
    Current->refuse(Message::Refused, Why);
    _exit(1);
  });
  install_bad_alloc_error_handler([](void *, const char *, bool) {
    char Why[100];
    std::snprintf(Why, sizeof Why,
                  "the compile has run out of memory; raise max-megabytes=%u",
                  Current->Asked.MaxMegabytes);
    Current->refuse(Message::Refused, Why);
    _exit(1);
  });
  install_out_of_memory_new_handler();
}

static void compileCopy(Channel &With, uint64_t LoadingMicroseconds) {
  auto Start = std::chrono::steady_clock::now();
  reportFatalErrorsTo(With);
  Program Running(With);
  Result Made{0, 0, LoadingMicroseconds, false, ""};
  std::string Note;
  Expected<LinkedCopy> Copy = compile(Running, Note, Made.CountsCalls);
  if (!Copy)
    return With.refuse(
        Message::Refused,
        StringRef(toString(Copy.takeError())).split('\n').first.str().c_str());
  if (Running.Asked.PerfProcess != 0)
    writePerfMap(Copy->Image, Running.Asked.PerfProcess);
  Made.EntryOffset = Copy->EntryOffset;
  Made.Microseconds = std::chrono::duration_cast<std::chrono::microseconds>(
                          std::chrono::steady_clock::now() - Start)
                          .count();
  copy(StringRef(Note).split('\n').first.take_front(sizeof Made.Note - 1),
       Made.Note);
  Running.finish(Made, Copy->Frames);
}

} // namespace calltailor::jit

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const calltailor::jit::EngineInterface calltailor_jit_engine = {
    CALLTAILOR_RELEASE, calltailor::jit::compileCopy};
