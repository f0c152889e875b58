#include "runtime/engine/CompilePaths.h"

#include "llvm-passes/machine/Expand.h"
#include "llvm-passes/support/PassContext.h"
#include "runtime/engine/Files.h"
#include "runtime/engine/FoldFrozen.h"
#include "runtime/engine/RoundingMode.h"
#include "runtime/engine/Specialize.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Coroutines/CoroCleanup.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace calltailor::jit {

/// The helpers are in line and were optimized with the program. What is left is
/// to fold the guest code, and to carry values from one handler to the next.
constexpr StringLiteral Carrying = R"(early-cse<memssa>,
  instcombine<no-verify-fixpoint>,jump-threading,gvn,sccp)";
constexpr StringLiteral Cleaning = R"(lower-constant-intrinsics,
  instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),dse,adce,sink)";

/// The model is from before the vectorizers, and the general loop from after.
constexpr StringLiteral Widening = R"(inject-tli-mappings,loop-vectorize,
  instcombine<no-verify-fixpoint>,loop-unroll<O2>,
  instcombine<no-verify-fixpoint>,simplifycfg)";

/// Keeps the vectorizer and the unroller from all loops but the counted ones
/// that have run for many turns. Returns whether there are any.
static bool singleOutLongLoops(Function &F, FunctionAnalysisManager &Analyses) {
  auto &Evolution = Analyses.getResult<ScalarEvolutionAnalysis>(F);
  bool Any = false;
  for (Loop *One : Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (One->isInnermost() &&
        getLoopEstimatedTripCount(One).value_or(0) >= limits::LongLoop &&
        Evolution.hasLoopInvariantBackedgeTakenCount(One))
      Any = true;
    else
      for (const char *Done :
           {"llvm.loop.isvectorized", "llvm.loop.unroll.disable"})
        addStringMetadataToLoop(One, Done, 1);
  return Any;
}

static void runPipeline(const PassContext &Ctx, Function &F, StringRef Text) {
  FunctionPassManager Passes;
  for (StringRef Line : split(Text, ",\n"))
    cantFail(Ctx.Builder.parsePassPipeline(Passes, Line.trim()));
  Ctx.invalidate(F);
  Ctx.run(Passes, F);
}

Error compilePaths(Program &Running, Symbols &Names, StringRef Name,
                   TargetMachine &Target, std::string &Note) {
  const Request &Asked = Running.Asked;
  Function &F = Names.marked();
  Module &M = *F.getParent();
  auto Records = Running.readArray<Record>(Asked.Records.Begin,
                                           Asked.Records.Size / sizeof(Record));
  Paths Seen(Records, pinsOf(F));
  auto At = [&](uint64_t Address) {
    return ConstantExpr::getIntToPtr(
        ConstantInt::get(Type::getInt64Ty(M.getContext()), Address),
        F.getType());
  };
  FrozenImage Frozen(Seen.addresses(), Running, Names);
  auto IsFrozen = [&](uint64_t Address) { return Frozen.contains(Address); };
  Surroundings Around{At(Asked.Slots), At(Asked.Miss), At(Asked.IsSampled),
                      At(Asked.MayGuess), IsFrozen};
  Seen.Chosen.remove_if(
      [&](auto &One) { return !IsFrozen(cursorOf(One.first)); });
  size_t Entries =
      count_if(Seen.Chosen, [](auto &One) { return One.second.IsEntry; });
  if (Entries == 0 || Running.IsStale)
    return createStringError(
        "the code that it has run is gone, or has no place to enter it");
  Running.send(Message::WriteUses, Seen.usesOf(Records));
  Note = ("has " + Twine(Entries) + " entries, and " +
          Twine(Seen.Chosen.size()) + " places in guest code")
             .str();

  expandPaths(F, Seen, Around);
  fenceRounding(F);
  nameEntry(F, Name);

  withOptimizer(M, Target, [&](const PassContext &Ctx) {
    for (StringRef Passes : {StringRef("mem2reg"), StringRef("simplifycfg"),
                             StringRef(Carrying)}) {
      runPipeline(Ctx, F, Passes);
      foldFrozenLoads(F, Frozen);
      foldExactOperations(F);
      keepRoundingInPlace(F);
    }
    Ctx.invalidate(F);
    // A compile for ThinLTO leaves that to the link.
    Ctx.run(CoroCleanupPass());
    removeNeedlessFences(F, Ctx.functionAnalyses());
    runPipeline(Ctx, F, Cleaning);

    if (singleOutLongLoops(F, Ctx.functionAnalyses()))
      runPipeline(Ctx, F, Widening);

    runPipeline(Ctx, F, "slp-vectorizer");
  });
  leaveOnlyCopies(M, Names);
  if (*Asked.DumpFolder)
    if (Error Failure = dumpModule(M, Asked.DumpFolder, Name))
      Note = "the request cannot be dumped: " + toString(std::move(Failure));
  return Error::success();
}

} // namespace calltailor::jit
