#include "runtime/engine/Specialize.h"

#include "common/IRMarks.h"
#include "llvm-passes/machine/Pins.h"
#include "llvm-passes/specialize/ByteTests.h"
#include "llvm-passes/specialize/CallRewriter.h"
#include "llvm-passes/specialize/TailCycles.h"
#include "llvm-passes/support/LocalCopy.h"
#include "llvm-passes/support/LongBlocks.h"
#include "llvm-passes/support/PassContext.h"
#include "runtime/engine/ReadOnlyMemory.h"
#include "runtime/engine/RoundingMode.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Coroutines/CoroCleanup.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"

using namespace llvm;

namespace calltailor::jit {
namespace {

class RunTimeHost final : public Host {
public:
  RunTimeHost(const PassContext &Ctx, Program &Running, const Symbols &Names)
      : Ctx(Ctx), Constants(Running, Names, Ctx.M.getDataLayout()) {}

  OptimizationLevel level() const override { return Ctx.Level; }
  FunctionAnalysisManager &analyses() override {
    return Ctx.functionAnalyses();
  }
  void simplify(Function &F, Simplification How) override {
    do
      Host::simplify(F, How);
    while (foldExactOperations(F));
  }
  uint64_t largestLoop() const override { return limits::RunTimeSize / 2; }
  bool readsProgramMemory() const override { return true; }
  Constant *readProgramMemory(Constant &Address, Type &Ty) override {
    return Constants.read(Address, Ty);
  }
  bool wantsRemarks(const Function &) override { return false; }
  void report(const Remark &) override {}

private:
  const PassContext &Ctx;
  ReadOnlyMemory Constants;
};

} // namespace

void nameEntry(Function &Entry, StringRef Name) {
  Entry.setLinkage(GlobalValue::ExternalLinkage);
  Entry.setName("\1" + Name); // A calling convention would add a suffix.
  if (DISubprogram *Own = Entry.getSubprogram())
    setLinkageName(*Own, Name);
}

static SmallVector<WeakVH> copiesIn(Module &M) {
  SmallVector<WeakVH> Copies;
  for (Function &F : M)
    if (!F.isDeclarationForLinker())
      Copies.push_back(&F);
  return Copies;
}

static Error checkSize(Module &M) {
  uint64_t Size = 0;
  for (Function *Copy : survivors(copiesIn(M)))
    Size += Copy->getInstructionCount();
  if (Size <= limits::RunTimeSize)
    return Error::success();
  return createStringError("its copy would have " + Twine(Size) +
                           " instructions, and the budget is " +
                           Twine(limits::RunTimeSize));
}

/// The program's compile has inlined the small helpers already, so the engine
/// sees the constants that a first round of inlining would reveal.
static Error makeCopies(const PassContext &Ctx, Program &Running,
                        const Symbols &Names, Key Known, StringRef Name,
                        std::string *Note) {
  RunTimeHost Client(Ctx, Running, Names);
  Engine Copies(Client, Options::of(Ctx.M));
  Function &Marked = Names.marked();
  for (Function *F : SmallVector<Function *>(make_pointer_range(Ctx.M)))
    if (F != &Marked && hasGuards(*F))
      Copies.Evaluation.Prepared.adopt(*F);
  removePins(Marked);
  Known.KeepsSignature = true;
  Engine::Result Got = Copies.specialize(Marked, Known);
  if (!Got.Copy)
    return createStringError(Got.Why->text());
  Function &Entry = Got.Copy->function();
  CallRewriter(Copies).rewrite({&Entry});
  removeGuards(Marked);
  if (VerdictText Said = describe(verdictOf(*Got.Copy));
      Note && Note->empty() && !Said.Detail.empty())
    *Note = (Said.Outcome + ": " + Said.Detail).str();
  nameEntry(Entry, Name);
  if (Ctx.inlines())
    mergeTailCycles(Ctx.M, Copies.Table, Client);
  Copies.secureFacts(Ctx.M);
  return Error::success();
}

static void optimize(const PassContext &Ctx, const Symbols &Names) {
  // A call that is left has a run-time key. Inlining would bypass its test.
  for (Function &F : Ctx.M)
    if (F.hasAvailableExternallyLinkage() && any_of(F.args(), marks::isKey))
      F.deleteBody();
  for (Function *F : survivors(copiesIn(Ctx.M))) {
    foldExactOperations(*F);
    keepRoundingInPlace(*F);
  }
  Ctx.invalidate();
  Ctx.reoptimize(copiesIn(Ctx.M));
  Ctx.invalidate();
  for (Function &F : Ctx.M)
    if (F.hasAvailableExternallyLinkage())
      F.deleteBody();
  // A compile for ThinLTO leaves that to the link.
  Ctx.run(CoroCleanupPass());
  if (!Ctx.inlines())
    return Ctx.run(GlobalDCEPass());
  // LLVM would drop the initializers before it unrolls. A section keeps it from
  // raising the alignment.
  for (GlobalVariable &Data : Ctx.M.globals())
    if (Data.hasInitializer() && Names.lists(Data)) {
      Data.setAlignment(Data.getPointerAlignment(Ctx.M.getDataLayout()));
      Data.setLinkage(GlobalValue::ExternalLinkage);
      Data.setSection("program");
    }
  for (Function *F : survivors(copiesIn(Ctx.M))) {
    foldExactOperations(*F);
    removeNeedlessFences(*F, Ctx.functionAnalyses());
    tabulateByteTests(*F);
    cutLongBlocks(*F);
  }
  Ctx.invalidate();
  Ctx.run(Ctx.Builder.buildModuleOptimizationPipeline(
      Ctx.Level, ThinOrFullLTOPhase::None));
}

void leaveOnlyCopies(Module &M, const Symbols &Names) {
  for (GlobalVariable &Data : M.globals())
    if (Names.lists(Data) || Data.hasAvailableExternallyLinkage()) {
      Data.setInitializer(nullptr);
      Data.setSection("");
      if (!Data.hasExternalWeakLinkage())
        Data.setLinkage(GlobalValue::ExternalLinkage);
    }
}

void withOptimizer(Module &M, TargetMachine &Target,
                   function_ref<void(const PassContext &)> Work) {
  uint64_t Speed =
      mdconst::extract<ConstantInt>(M.getModuleFlag(LevelFlag))->getZExtValue();
  PipelineContext Where{Speed == 0   ? OptimizationLevel::O0
                        : Speed == 3 ? OptimizationLevel::O3
                                     : OptimizationLevel::O2,
                        LTOPhase::None, Scope::Pipeline};
  PipelineTuningOptions Tuning;
  Tuning.SLPVectorization = true;
  Tuning.CallGraphProfile = false;
  PassBuilder Builder(&Target, Tuning);
  // Without this, LLVM takes each function's address for a multiple of 4.
  std::string Layout = M.getDataLayoutStr();
  M.setDataLayout(Layout + "-Fn8");
  withOwnAnalyses(M, Builder, Where, Work);
  M.setDataLayout(Layout);
}

Error specializeMarked(Program &Running, const Symbols &Names, const Key &Known,
                       StringRef Name, TargetMachine &Target,
                       std::string *Note) {
  Module &M = *Names.marked().getParent();
  std::optional<Error> Failure;
  withOptimizer(M, Target, [&](const PassContext &Ctx) {
    Failure = makeCopies(Ctx, Running, Names, Known, Name, Note);
    if (*Failure)
      return;
    Ctx.invalidate();
    Ctx.run(GlobalDCEPass());
    Failure = checkSize(M);
    if (*Failure)
      return;
    optimize(Ctx, Names);
    leaveOnlyCopies(M, Names);
  });
  return std::move(*Failure);
}

} // namespace calltailor::jit
