#include "llvm-passes/analysis/CostModel.h"

#include "llvm-passes/support/Calls.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

// The target's own latencies leave these out, or are the same for all of them.
constexpr unsigned Division = 20, DivisionByConstant = 4, Dispatch = 4,
                   DirectCall = 6, InPlaceCall = 2;

static unsigned timeOf(const Instruction &I) {
  if (I.isIntDivRem())
    return isa<Constant>(I.getOperand(1)) ? DivisionByConstant : Division;
  if (isa<SwitchInst, IndirectBrInst>(I))
    return Dispatch;
  if (const auto *Memory = dyn_cast<MemIntrinsic>(&I))
    return isa<Constant>(Memory->getLength()) ? InPlaceCall
                                              : CostModel::UnknownCall;
  if (!isRealCall(I))
    return 1;
  const Function *Callee = directCallee(cast<CallBase>(I));
  // The back end writes these out for a constant length.
  if (Callee && is_contained({"memcmp", "bcmp"}, Callee->getName()) &&
      cast<CallBase>(I).arg_size() == 3 && isa<Constant>(I.getOperand(2)))
    return InPlaceCall;
  return Callee && !Callee->isDeclaration() ? DirectCall
                                            : CostModel::UnknownCall;
}

CostModel::Cost CostModel::of(const Instruction &I) const {
  if (isa<PHINode>(I)) // It mostly becomes a move on some edge.
    return {0, 1};
  if (const auto *Switch = dyn_cast<SwitchInst>(&I))
    return {Dispatch, Dispatch + Switch->getNumCases()};
  const auto *Jump = dyn_cast<BranchInst>(&I);
  if (isa<AllocaInst>(I) || (Jump && Jump->isUnconditional()) ||
      Target.getInstructionCost(&I, TargetTransformInfo::TCK_CodeSize) == 0)
    return {};
  return {timeOf(I), 1 + (isRealCall(I) ? cast<CallBase>(I).arg_size() : 0)};
}

unsigned CostModel::savedBy(const Use &Operand) {
  const auto &I = *cast<Instruction>(Operand.getUser());
  unsigned Position = Operand.getOperandNo();
  if (isa<BranchInst, SwitchInst, IndirectBrInst>(I))
    return Test;
  if (isa<SelectInst>(I))
    return Position == 0;
  if (I.isIntDivRem() || isa<AllocaInst>(I))
    return Position + 1 == I.getNumOperands() ? Division - DivisionByConstant
                                              : 0;
  if (isa<MemIntrinsic>(I))
    return Position == 2 ? UnknownCall - InPlaceCall : 0;
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && Call->isCallee(&Operand) ? UnknownCall : 0;
}

uint64_t codeSizeOf(BasicBlock &Block, FunctionAnalysisManager &Analyses,
                    const Function *Ignored) {
  CostModel Costs(Analyses.getResult<TargetIRAnalysis>(*Block.getParent()));
  uint64_t Size = 0;
  for (Instruction &I : Block)
    if (!Ignored || !isRealCall(I) ||
        directCallee(cast<CallBase>(I)) != Ignored)
      Size += Costs.of(I).Size;
  return Size;
}

} // namespace calltailor
