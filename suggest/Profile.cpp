#include "suggest/Profile.h"

#include "common/Limits.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace calltailor {

/// Clang adds one to each count, which hides what never ran.
static void subtractOne(Instruction &I) {
  SmallVector<uint32_t> Weights;
  if (!extractBranchWeights(I, Weights))
    return;
  for (uint32_t &One : Weights)
    One -= One > 0;
  setBranchWeights(I, Weights, /*IsExpected=*/false);
}

/// How often \p Block ran, as far as the next branch shows.
static std::optional<uint64_t> countOf(const BasicBlock *Block) {
  for (unsigned Step = 0; Block && Step < limits::BlocksAhead; ++Step) {
    if (uint64_t Sum = 0; Block->getTerminator()->extractProfTotalWeight(Sum))
      return Sum;
    if (isa<ReturnInst>(Block->getTerminator()))
      return Block->getParent()->getEntryCount()->getCount();
    // A branch that never ran has no weights.
    if (!Block->getSingleSuccessor() &&
        !isa<IndirectBrInst>(Block->getTerminator()))
      return 0;
    Block = Block->getSingleSuccessor();
  }
  return std::nullopt;
}

/// Clang gives a computed goto no weights. A label that shows no count is taken
/// to be as busy as the average.
static void weighLabels(IndirectBrInst &Jump) {
  SmallVector<std::optional<uint64_t>> Counts;
  uint64_t Sum = 0, Known = 0;
  for (BasicBlock *Label : successors(&Jump)) {
    Sum += Counts.emplace_back(countOf(Label)).value_or(0);
    Known += Counts.back().has_value();
  }
  if (Sum == 0)
    return;
  SmallVector<uint32_t> Weights;
  for (std::optional<uint64_t> Count : Counts)
    Weights.push_back(Count.value_or(Sum / Known) / (Sum / UINT32_MAX + 1));
  setBranchWeights(Jump, Weights, /*IsExpected=*/false);
}

void makeCountsExact(Module &M) {
  if (!M.getProfileSummary(/*IsCS=*/false))
    return;
  // The build that gets the marks has no profile to steer its inliner.
  M.setProfileSummary(MDNode::get(M.getContext(), {}),
                      ProfileSummary::PSK_Instr);
  for (Function &F : M) {
    if (!F.getEntryCount())
      continue;
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      subtractOne(I);
      // LLVM would put the programmer's guess in place of the count.
      if (match(&I, m_CombineOr(
                        m_Intrinsic<Intrinsic::expect>(),
                        m_Intrinsic<Intrinsic::expect_with_probability>()))) {
        I.replaceAllUsesWith(I.getOperand(0));
        I.eraseFromParent();
      }
    }
    for (BasicBlock &Block : F)
      if (auto *Jump = dyn_cast<IndirectBrInst>(Block.getTerminator()))
        weighLabels(*Jump);
  }
}

SmallSetVector<BasicBlock *, 16> blocksThatMayHaveRun(Function &F) {
  SmallSetVector<BasicBlock *, 16> Reached;
  Reached.insert(&F.getEntryBlock());
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    Instruction &Jump = *Reached[Next]->getTerminator();
    SmallVector<uint32_t> Weights;
    // LLVM may leave only zeros where it has merged or threaded branches.
    if (!extractBranchWeights(Jump, Weights) || all_equal(Weights))
      Weights.assign(Jump.getNumSuccessors(), 1);
    for (auto [Weight, Block] : zip(Weights, successors(&Jump)))
      if (Weight > 0)
        Reached.insert(Block);
  }
  return Reached;
}

void guessLoopCounts(Function &F, const LoopInfo &Loops) {
  constexpr uint32_t Turns = 8;
  for (BasicBlock &Block : F) {
    auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
    const Loop *Around = Loops.getLoopFor(&Block);
    if (!Branch || !Around || !Around->isLoopExiting(&Block) ||
        hasBranchWeightMD(*Branch))
      continue;
    SmallVector<uint32_t, 2> Weights;
    for (BasicBlock *Next : successors(Branch))
      Weights.push_back(Around->contains(Next) ? Turns - 1 : 1);
    setBranchWeights(*Branch, Weights, /*IsExpected=*/false);
  }
}

} // namespace calltailor
