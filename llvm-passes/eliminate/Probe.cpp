#include "llvm-passes/eliminate/Probe.h"

#include "llvm-passes/eliminate/Flatten.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Support/thread.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace calltailor {

bool KernelCost::isWorseThan(const KernelCost &Before) const {
  auto Exceeds = [](std::optional<uint64_t> A, std::optional<uint64_t> B) {
    return A && B && *A > *B;
  };
  // With a dynamic stack, the scratch figure is no bound.
  return Exceeds(Before.Occupancy, Occupancy) ||
         Exceeds(Spills, Before.Spills) ||
         (!Before.DynamicStack && Exceeds(Scratch, Before.Scratch));
}

std::string KernelCost::describe() const {
  auto Text = [](std::optional<uint64_t> Figure) {
    return Figure ? std::to_string(*Figure) : "unknown";
  };
  return "occupancy " + Text(Occupancy) + ", " + Text(Registers) + " VGPRs, " +
         Text(Spills) + " spills, " + Text(Scratch) + " scratch bytes" +
         (DynamicStack ? " and a dynamic stack" : "");
}

namespace {

using Costs = StringMap<KernelCost>;

/// Reads the remarks behind -Rpass-analysis=kernel-resource-usage.
struct CostReader final : DiagnosticHandler {
  explicit CostReader(Costs &Found) : Found(Found) {}

  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    return Pass == "kernel-resource-usage";
  }
  bool isAnyRemarkEnabled() const override { return true; }

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (Info.getKind() != DK_MachineOptimizationRemarkAnalysis)
      return true;
    const auto &Remark =
        static_cast<const DiagnosticInfoOptimizationBase &>(Info);
    if (!isAnalysisRemarkEnabled(Remark.getPassName()))
      return true;
    KernelCost &Cost = Found[Remark.getFunction().getName()];
    for (const auto &Field : Remark.getArgs()) {
      std::optional<uint64_t> Figure;
      if (uint64_t Value = 0; !StringRef(Field.Val).getAsInteger(10, Value))
        Figure = Value;
      if (Field.Key == "Occupancy")
        Cost.Occupancy = Figure;
      else if (Field.Key == "NumVGPR")
        Cost.Registers = Figure;
      else if (Field.Key == "VGPRSpill")
        Cost.Spills = Figure;
      else if (Field.Key == "ScratchSize")
        Cost.Scratch = Figure;
      else if (Field.Key == "DynamicStack")
        Cost.DynamicStack = Field.Val == "True";
    }
    return true;
  }

  Costs &Found;
};

struct Experiment {
  StringRef Bitcode;
  StringSet<> Kernels;
  std::vector<std::string> Flattened;
  OptimizationLevel Level;
  uint64_t Budget;
  bool StillToOptimize;
};

} // namespace

static std::unique_ptr<TargetMachine>
machineFor(Module &M, const Function &Kernel, OptimizationLevel Level) {
  std::string Message;
  const Target *Found =
      TargetRegistry::lookupTarget(M.getTargetTriple(), Message);
  if (!Found)
    return nullptr;
  return std::unique_ptr<TargetMachine>(Found->createTargetMachine(
      M.getTargetTriple(),
      Kernel.getFnAttribute("target-cpu").getValueAsString(), "",
      TargetOptions(), Reloc::PIC_, std::nullopt,
      CodeGenOpt::getLevel(static_cast<int>(Level.getSpeedupLevel()))
          .value_or(CodeGenOptLevel::Default)));
}

static void optimize(const PassContext &Ctx, const Experiment &Plan) {
  Module &M = Ctx.M;
  Flattener Flat(Ctx, Plan.Budget);
  for (const std::string &Name : Plan.Flattened)
    Flat.flatten(*M.getFunction(Name));
  // Only the kernels in question pay for code generation.
  removeFromUsedLists(M, [](Constant *) { return true; });
  for (GlobalObject &Object : M.global_objects())
    if (!Object.isDeclaration() && isa<Function>(Object) &&
        !Plan.Kernels.contains(Object.getName()) && Object.use_empty()) {
      Object.setLinkage(GlobalValue::InternalLinkage);
      Object.setComdat(nullptr);
    }
  Ctx.invalidate();
  Ctx.run(GlobalDCEPass());
  if (Plan.StillToOptimize)
    Ctx.run(Ctx.Builder.buildModuleOptimizationPipeline(
        Plan.Level, ThinOrFullLTOPhase::None));
}

static Costs measure(const Experiment &Plan) {
  Costs Found;
  LLVMContext Context;
  Context.setDiagnosticHandler(std::make_unique<CostReader>(Found));
  Expected<std::unique_ptr<Module>> Parsed =
      parseBitcodeFile(MemoryBufferRef(Plan.Bitcode, "probe"), Context);
  if (errorToBool(Parsed.takeError()))
    return {};
  Module &M = **Parsed;
  StripDebugInfo(M);
  std::unique_ptr<TargetMachine> Machine =
      machineFor(M, *M.getFunction(Plan.Kernels.begin()->getKey()), Plan.Level);
  if (!Machine)
    return {};
  for (const auto &Kernel : Plan.Kernels) // An inline kernel must not go.
    M.getFunction(Kernel.getKey())->setLinkage(GlobalValue::ExternalLinkage);
  PipelineTuningOptions Tuning;
  Tuning.SLPVectorization = Tuning.LoopVectorization =
      Plan.Level.getSpeedupLevel() > 1;
  PassBuilder Builder(Machine.get(), Tuning);
  withOwnAnalyses(M, Builder, {Plan.Level, LTOPhase::None, Scope::Pipeline},
                  [&](const PassContext &Ctx) { optimize(Ctx, Plan); });
  raw_null_ostream Nowhere;
  legacy::PassManager CodeGen;
  if (Machine->addPassesToEmitFile(CodeGen, Nowhere, nullptr,
                                   CodeGenFileType::AssemblyFile))
    return {};
  CodeGen.run(M);
  return Found;
}

Comparison compareCosts(const PassContext &Ctx, ArrayRef<Function *> Kernels,
                        ArrayRef<Function *> Flattened, uint64_t Budget,
                        bool StillToOptimize) {
  TimeTraceScope Time("calltailor: trial compile");
  std::string Bitcode;
  raw_string_ostream Out(Bitcode);
  WriteBitcodeToFile(Ctx.M, Out, /*ShouldPreserveUseListOrder=*/true);
  Experiment AsItIs{Bitcode, {}, {}, Ctx.Level, Budget, StillToOptimize};
  for (Function *Kernel : Kernels)
    AsItIs.Kernels.insert(Kernel->getName());
  Experiment Flat = AsItIs;
  for (Function *F : Flattened)
    Flat.Flattened.push_back(F->getName().str());

  Comparison Result;
  constexpr unsigned StackBytes = 8 << 20; // As much as Clang asks for itself.
  llvm::thread Other(std::optional<unsigned>{StackBytes},
                     [&] { Result.Before = measure(AsItIs); });
  Result.After = measure(Flat);
  Other.join();
  return Result;
}

} // namespace calltailor
