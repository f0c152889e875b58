#include "suggest/Baseline.h"

#include "common/IRMarks.h"
#include "llvm-passes/analysis/Payoff.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/FunctionProperties.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace calltailor {

static void run(const PassContext &Ctx, StringRef Pipeline) {
  ModulePassManager Passes;
  cantFail(Ctx.Builder.parsePassPipeline(Passes, Pipeline));
  Ctx.run(std::move(Passes));
}

bool isInlinedAnyway(const Function &F) {
  return !F.hasFnAttribute(Attribute::NoInline) && !F.isVarArg() &&
         ((F.hasLocalLinkage() && F.hasOneUse()) ||
          F.getInstructionCount() <= limits::InlinedSize);
}

static bool isCandidate(const Function &F) {
  return any_of(F.args(), [](const Argument &Arg) {
    return marks::has(Arg, marks::SourceName);
  });
}

/// LLVM spreads the only value of a local function's parameter. That does all
/// that a mark would, unless the value points to constant data.
static void propagateScalars(const PassContext &Ctx) {
  SmallVector<GlobalValue *> GetsData;
  for (Function &F : Ctx.M)
    if (F.hasLocalLinkage() && any_of(directCallsOf(F), [&](CallBase *Call) {
          return any_of(Call->args(), [&](Value *Arg) {
            return isa<Constant>(Arg) && pointsToData(*cast<Constant>(Arg));
          });
        }))
      GetsData.push_back(&F);
  appendToCompilerUsed(Ctx.M, GetsData);
  run(Ctx, "ipsccp<no-func-spec>");
  removeFromUsedLists(Ctx.M, [&](Constant *C) {
    return isa<Function>(C) && is_contained(GetsData, C);
  });
  for (GlobalValue *F : GetsData)
    F->removeDeadConstantUsers();
}

void makeBaseline(const PassContext &Ctx, bool Optimizes) {
  // As under a mark, calls with different constants stay apart.
  for (Function &F : make_filter_range(Ctx.M, isCandidate))
    F.addFnAttr(Attribute::NoMerge);
  run(Ctx, "inferattrs,coro-early,always-inline,globalopt,function("
           "lower-expect,simplifycfg,sroa,early-cse,simplifycfg)");
  QuietHost Client(Ctx);
  Payoffs Gains(Client);
  propagateScalars(Ctx);

  SmallVector<WeakVH> Kept;
  for (Function &F : Ctx.M) {
    auto IsSteeredByData = [&](Argument &Arg) {
      return marks::has(Arg, marks::SourceName) &&
             Arg.getType()->isPointerTy() &&
             Gains.of(Arg, /*IsData=*/true) > Gains.of(Arg, /*IsData=*/false);
    };
    if (isCandidate(F) && !F.hasFnAttribute(Attribute::NoInline) &&
        hasCycle(F) &&
        (!Optimizes || !isInlinedAnyway(F) ||
         any_of(F.args(), IsSteeredByData)))
      Kept.push_back(&F);
  }
  for (Function *F : survivors(Kept))
    F->addFnAttr(Attribute::NoInline);
  // At -O3 the inliner's pipeline would change signatures.
  Ctx.run(Ctx.Builder.buildInlinerPipeline(OptimizationLevel::O2,
                                           ThinOrFullLTOPhase::None));
  for (Function *F : survivors(Kept))
    F->removeFnAttr(Attribute::NoInline);
  run(Ctx, "globaldce");
  propagateScalars(Ctx);
  run(Ctx, "function(instsimplify,simplifycfg)");
}

} // namespace calltailor
