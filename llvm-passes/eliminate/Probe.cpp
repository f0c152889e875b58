#include "llvm-passes/eliminate/Probe.h"

#include "llvm-passes/eliminate/Flatten.h"
#include "llvm-passes/support/TrialMachine.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Support/thread.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace calltailor {

namespace {

struct Experiment {
  StringRef Bitcode;
  StringSet<> Kernels;
  std::vector<std::string> Flattened;
  OptimizationLevel Level;
  uint64_t Budget;
  bool StillToOptimize;
};

} // namespace

static void optimize(const PassContext &Ctx, const Experiment &Plan) {
  Module &M = Ctx.M;
  Flattener Flat(Ctx, Plan.Budget, /*SparesErrorPaths=*/true);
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

static KernelCosts measure(const Experiment &Plan) {
  LLVMContext Context;
  CostReader Reader(Context);
  Expected<std::unique_ptr<Module>> Parsed =
      parseBitcodeFile(MemoryBufferRef(Plan.Bitcode, "probe"), Context);
  if (errorToBool(Parsed.takeError()))
    return {};
  Module &M = **Parsed;
  StripDebugInfo(M);
  std::unique_ptr<TargetMachine> Machine = machineFor(M, Plan.Level);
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
  SmallString<0> Assembly;
  raw_svector_ostream Out(Assembly);
  auto CodeGen = std::make_unique<legacy::PassManager>();
  if (Machine->addPassesToEmitFile(*CodeGen, Out, nullptr,
                                   CodeGenFileType::AssemblyFile))
    return {};
  CodeGen->run(M);
  CodeGen.reset(); // It buffers the end of the text.
  return Reader.finish(Assembly);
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
