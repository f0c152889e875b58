#include "llvm-passes/evaluate/Plan.h"

#include "common/Limits.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace calltailor {

static bool hasInstruction(const Loop &L,
                           function_ref<bool(const Instruction &)> Test) {
  return any_of(L.blocks(),
                [&](const BasicBlock *Block) { return any_of(*Block, Test); });
}

MaybeRefusal whyNotEvaluate(const Loop &L, OptimizationLevel Level) {
  // At -O1 Clang disables unrolling for every loop, and only a count is the
  // user's.
  if (Level == OptimizationLevel::O1
          ? getOptionalIntLoopAttribute(&L, "llvm.loop.unroll.count") == 1
          : hasUnrollTransformation(&L) == TM_SuppressedByUser)
    return Reason::UnrollingDisabled;
  if (!L.getLoopPreheader() || !L.isSafeToClone() ||
      hasInstruction(L, [](const Instruction &I) {
        return I.getType()->isTokenTy() || isa<CallBrInst>(I) ||
               (I.isEHPad() && !isa<LandingPadInst>(I));
      }))
    return Reason::LoopNotCopyable;
  if (L.getHeader()->getParent()->callsFunctionThatReturnsTwice())
    return Reason::ReturnsTwice;
  return std::nullopt;
}

static uint64_t sizeOf(const Loop &L) {
  uint64_t Size = 0;
  for (const BasicBlock *Block : L.blocks())
    Size += Block->size();
  return Size;
}

static bool pays(const Loop &L, const Trace &Plan) {
  bool IsShort = Plan.Iterations <= limits::CountedIterations &&
                 Plan.Remaining <= limits::CountedSize;
  if (Plan.Choices > 0)
    return IsShort || 2 * Plan.Folded >= Plan.Remaining;
  if (any_of(Plan.States, [](const State &S) { return S.Undefined; }))
    return false; // Only the end of the table bounds it.
  if (Plan.Reads > 0)
    return Plan.Remaining <= sizeOf(L) ||
           (IsShort && Plan.Iterations <= limits::ReadingIterations);
  return IsShort && Plan.LocalIndices > 0 && Plan.RunTimeBranches == 0;
}

static Decision judge(const Loop &L, Trace Plan) {
  if (Plan.Ended == Trace::Ending::TooLarge)
    return {{}, Reason::LoopTooLarge};
  if (Plan.Ended != Trace::Ending::Complete)
    return {{}, Reason::NeverRepeats};
  if (!pays(L, Plan))
    return {{}, Reason::DoesNotPay};
  // Threads that part at a branch must meet again at the same barrier.
  if (Plan.RunTimeBranches > 0 && hasInstruction(L, isConvergent))
    return {{}, Reason::ConvergentLoop};
  const Function &F = *L.getHeader()->getParent();
  if ((F.hasFnAttribute(Attribute::SanitizeAddress) ||
       F.hasFnAttribute(Attribute::SanitizeHWAddress)) &&
      any_of(Plan.States, [](const State &S) { return S.Undefined; }))
    return {{}, Reason::SanitizedRead};
  return {std::move(Plan), {}};
}

Decision planLoop(Loop &L, const BindingTimes &Times) {
  // Without run-time branches there is one path, so more constants cost
  // nothing.
  Trace Straight = traceLoop(L, Times, Times.allPhis(), /*StraightOnly=*/true);
  if (Straight.Ended == Trace::Ending::Complete)
    if (Decision Whole = judge(L, std::move(Straight)); Whole.Plan)
      return Whole;
  if (!Times.readsConstantData())
    return {};

  PhiSet Tracked = Times.cursorPhis();
  Decision First;
  for (unsigned Retry = 0; Retry <= limits::LoopRetries; ++Retry) {
    Trace Plan = traceLoop(L, Times, Tracked, /*StraightOnly=*/false);
    PHINode *Busiest = Plan.Busiest;
    bool Complete = Plan.Ended == Trace::Ending::Complete;
    bool ReadAnything = Plan.Reads > 0;
    Decision Result = judge(L, std::move(Plan));
    if (Result.Plan)
      return Result;
    if (Retry == 0 && ReadAnything)
      First = std::move(Result);
    if (Complete || !Tracked.remove(Busiest) ||
        none_of(Tracked, [&](PHINode *Phi) {
          return Phi->getParent() == L.getHeader();
        }))
      break;
  }
  return First;
}

} // namespace calltailor
