#include "runtime/engine/CompilePaths.h"

#include "llvm-passes/machine/Expand.h"
#include "llvm-passes/support/PassContext.h"
#include "runtime/engine/Files.h"
#include "runtime/engine/RoundingMode.h"
#include "runtime/engine/Snapshot.h"
#include "runtime/engine/Specialize.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace calltailor::jit {

/// The helpers are in line and were optimized with the program. What is left is
/// to fold the guest code, and to carry values from one handler to the next.
/// InstCombine must wait for the bare addresses, or it would freeze the others.
constexpr StringLiteral Folding = R"(mem2reg,sccp,simplifycfg,early-cse<memssa>,
  jump-threading,gvn,sccp,lower-constant-intrinsics,simplifycfg)";
constexpr StringLiteral Cleaning = R"(instcombine<no-verify-fixpoint>,
  loop-mssa(licm),dse,adce,simplifycfg,sink)";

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
  Surroundings Around{At(Asked.Slots), At(Asked.Miss), At(Asked.MayGuess),
                      takeSnapshotAt(Seen.addresses(), Running, Names)};
  Seen.Chosen.remove_if([&](auto &One) {
    return !Around.Pointers.contains(cursorOf(One.first));
  });
  size_t Entries =
      count_if(Seen.Chosen, [](auto &One) { return One.second.IsEntry; });
  if (Entries == 0 || Running.IsStale)
    return createStringError("the code that it has run is gone");
  Running.send(Message::WriteUses, Seen.usesOf(Records));
  Note = ("has " + Twine(Entries) + " entries, and " +
          Twine(Seen.Chosen.size()) + " places in guest code")
             .str();

  expandPaths(F, Seen, Around);
  fenceRounding(F);
  nameEntry(F, Name);
  if (*Asked.DumpFolder)
    if (Error Failure = dumpModule(M, Asked.DumpFolder, Name))
      Note = "the request cannot be dumped: " + toString(std::move(Failure));
  withOptimizer(M, Target, [&](const PassContext &Ctx) {
    runPipeline(Ctx, F, Folding);
    foldExactOperations(F);
    Ctx.invalidate(F);
    removeNeedlessFences(F, Ctx.functionAnalyses());
    useAddressesOfFrozen(M, Names);
    runPipeline(Ctx, F, Cleaning);
  });
  leaveOnlyCopies(M, Names);
  return Error::success();
}

} // namespace calltailor::jit
