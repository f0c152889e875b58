#include "llvm-passes/analysis/ColdCode.h"

#include "common/Limits.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/IR/ProfDataUtils.h"

#include <numeric>

using namespace llvm;

namespace calltailor {

std::optional<uint64_t> profileCountOf(Instruction &I,
                                       FunctionAnalysisManager &Analyses) {
  if (!I.getFunction()->getEntryCount())
    return std::nullopt;
  return Analyses.getResult<BlockFrequencyAnalysis>(*I.getFunction())
      .getBlockProfileCount(I.getParent());
}

/// A program that has done its work may also end in a call that never returns.
static bool endsInError(BasicBlock &Block, unsigned Depth = 0) {
  auto *End = dyn_cast<UnreachableInst>(Block.getTerminator());
  auto *Call = End ? dyn_cast_or_null<CallBase>(End->getPrevNode()) : nullptr;
  if (BasicBlock *From = Block.getSinglePredecessor(); End && !Call && From)
    Call = dyn_cast<InvokeInst>(From->getTerminator());
  Function *Callee = Call ? directCallee(*Call) : nullptr;
  if (!Callee || is_contained({"pthread_exit", "thrd_exit",
                               "llvm.amdgcn.endpgm", "llvm.nvvm.exit"},
                              Callee->getName()))
    return false;
  if (is_contained({"exit", "_exit", "_Exit", "quick_exit"},
                   Callee->getName())) {
    auto *Status = Call->arg_empty()
                       ? nullptr
                       : dyn_cast<ConstantInt>(Call->getArgOperand(0));
    return Status && !Status->isZero();
  }
  // One with an endless loop and no error is the program's work.
  return Callee->isDeclaration() || Callee->hasFnAttribute(Attribute::Cold) ||
         (Depth < 2 &&
          any_of(
              *Callee,
              [&](BasicBlock &Own) { return endsInError(Own, Depth + 1); }));
}

/// The blocks from which every way leads to an error, without a loop.
static SmallPtrSet<const BasicBlock *, 16> errorPathsOf(Function &F) {
  SmallPtrSet<const BasicBlock *, 16> Found;
  for (BasicBlock *Block : post_order(&F)) {
    auto *Invoke = dyn_cast<InvokeInst>(Block->getTerminator());
    if (Block->isEHPad() || endsInError(*Block) ||
        (Invoke && Found.contains(Invoke->getNormalDest())) ||
        (!succ_empty(Block) && all_of(successors(Block), [&](BasicBlock *Next) {
          return Found.contains(Next);
        })))
      Found.insert(Block);
  }
  return Found;
}

static bool leadsToError(BasicBlock &Block, unsigned &Budget) {
  if (Budget == 0)
    return false;
  --Budget;
  return succ_empty(&Block) ? endsInError(Block)
                            : all_of(successors(&Block), [&](BasicBlock *Next) {
                                return leadsToError(*Next, Budget);
                              });
}

bool isRightBeforeError(Instruction &I) {
  unsigned Budget = limits::ErrorPathBlocks;
  return leadsToError(*I.getParent(), Budget);
}

static bool isUnlikely(const Instruction &End, unsigned Edge) {
  SmallVector<uint32_t> Weights;
  return extractBranchWeights(End, Weights) &&
         Weights.size() == End.getNumSuccessors() &&
         uint64_t(Weights[Edge]) * Weights.size() * limits::ColdEdge <
             std::accumulate(Weights.begin(), Weights.end(), uint64_t(0));
}

ColdCode::ColdCode(Function &F, FunctionAnalysisManager &Analyses,
                   bool HasCounts) {
  if (HasCounts && F.getEntryCount()) {
    ProfileSummaryInfo Profile(*F.getParent());
    for (BasicBlock &Block : F)
      if (!Profile.isColdCount(
              profileCountOf(Block.front(), Analyses).value_or(0)))
        Warm.insert(&Block);
    return;
  }
  // An unlikely edge may still be the only way out of a loop.
  SmallPtrSet<const BasicBlock *, 16> Errors = errorPathsOf(F);
  const LoopInfo &Loops = Analyses.getResult<LoopAnalysis>(F);
  bool AlwaysFails = Errors.contains(&F.getEntryBlock());
  for (SmallVector<const BasicBlock *> Pending{&F.getEntryBlock()};
       !Pending.empty();) {
    const BasicBlock *Block = Pending.pop_back_val();
    if ((Errors.contains(Block) && !(AlwaysFails && F.getName() == "main")) ||
        !Warm.insert(Block).second)
      continue;
    const Loop *Around = Loops.getLoopFor(Block);
    for (auto [Edge, Next] : enumerate(successors(Block)))
      if (!isUnlikely(*Block->getTerminator(), Edge) ||
          (Around && !Around->contains(Next)))
        Pending.push_back(Next);
  }
}

MaybeRefusal ColdCode::whySmall(CallBase &Call) const {
  const Function &Caller = *Call.getFunction(), *Callee = directCallee(Call);
  if (Call.hasFnAttr(Attribute::Cold) || Caller.hasFnAttribute(Attribute::Cold))
    return Reason::ColdCall;
  if (Caller.hasOptSize() || (Callee && Callee->hasOptSize()))
    return Reason::BuiltForSize;
  return Warm.contains(Call.getParent()) ? MaybeRefusal() : Reason::ColdCall;
}

} // namespace calltailor
