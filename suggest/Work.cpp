#include "suggest/Work.h"

#include "llvm-passes/analysis/CostModel.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/TrialMachine.h"

#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/MD5.h"

using namespace llvm;

namespace calltailor {

constexpr double BytesPerInstruction = 4;

void withTarget(Module &M, OptimizationLevel Level,
                function_ref<void(const PassContext &)> Job) {
  std::unique_ptr<TargetMachine> Target = machineFor(M, Level);
  PassBuilder Builder(Target.get());
  withOwnAnalyses(M, Builder, {Level, LTOPhase::None, Scope::Pipeline}, Job);
}

unsigned WorkMeter::cost(BasicBlock &Block) {
  CostModel Costs(Analyses.getResult<TargetIRAnalysis>(*Block.getParent()));
  unsigned Sum = 0;
  for (Instruction &I : Block)
    Sum += Costs.of(I).Time;
  return Sum;
}

double WorkMeter::frequency(BasicBlock &Block) {
  auto &All = Analyses.getResult<BlockFrequencyAnalysis>(*Block.getParent());
  return static_cast<double>(All.getBlockFreq(&Block).getFrequency()) /
         static_cast<double>(All.getEntryFreq().getFrequency());
}

WorkMeter::Work WorkMeter::of(Function &F) {
  // A recursion finds the zeros that are entered here.
  if (auto [Entry, IsNew] = Known.try_emplace(&F); !IsNew)
    return Entry->second;
  Work Sum;
  for (BasicBlock &Block : F) {
    double Times = frequency(Block);
    Sum.Own += Times * cost(Block);
    for (Instruction &I : Block) {
      if (auto *Probe = dyn_cast<PseudoProbeInst>(&I))
        Sum.Unspecialized +=
            Times * static_cast<double>(Probe->getIndex()->getZExtValue());
      if (Function *Callee =
              isRealCall(I) ? directCallee(cast<CallBase>(I)) : nullptr) {
        Work Inner = of(*Callee);
        Sum.WithCallees += Times * Inner.WithCallees;
        Sum.Unspecialized += Times * Inner.Unspecialized;
      }
    }
  }
  Sum.WithCallees += Sum.Own;
  return Known[&F] = Sum;
}

double WorkMeter::bytes(Function &F) {
  CostModel Costs(Analyses.getResult<TargetIRAnalysis>(F));
  size_t Count = 0;
  for (Instruction &I : instructions(F))
    Count += Costs.of(I).Size;
  return BytesPerInstruction * static_cast<double>(Count);
}

uint64_t probeOf(StringRef Symbol) { return MD5Hash(Symbol); }

void WorkMeter::addProbes(Function &F) {
  uint64_t Owner = probeOf(F.getName());
  for (BasicBlock &Block : F) {
    unsigned Cost = cost(Block);
    if (Cost == 0 || Block.getFirstInsertionPt() == Block.end())
      continue;
    IRBuilder<> Builder(&Block, Block.getFirstNonPHIOrDbgOrAlloca());
    Builder.CreateIntrinsic(
        Intrinsic::pseudoprobe, {},
        {Builder.getInt64(Owner), Builder.getInt64(Cost), Builder.getInt32(0),
         Builder.getInt64(PseudoProbeFullDistributionFactor)});
  }
}

void removeProbes(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (isa<PseudoProbeInst>(I))
      I.eraseFromParent();
}

void collectProbes(Function &F, std::set<uint64_t> &Into) {
  for (Instruction &I : instructions(F))
    if (auto *Probe = dyn_cast<PseudoProbeInst>(&I))
      Into.insert(Probe->getFuncGuid()->getZExtValue());
}

} // namespace calltailor
