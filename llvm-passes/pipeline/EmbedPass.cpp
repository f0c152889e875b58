// EmbedPass.cpp: gives calltailor-embed what only the pipeline knows: which
// functions are protected, and which have implementations.
// Invariant: a run-time copy reaches the same implementations as its general
// body does.
#include "llvm-passes/embed/Embed.h"
#include "llvm-passes/embed/Site.h"
#include "llvm-passes/implement/OwnCode.h"
#include "llvm-passes/machine/Threading.h"
#include "llvm-passes/pipeline/CompilerHost.h"
#include "llvm-passes/pipeline/Passes.h"
#include "llvm-passes/pipeline/Protection.h"
#include "llvm-passes/support/DeadFunctions.h"

#include "llvm/Analysis/GlobalsModRef.h"

using namespace llvm;

namespace calltailor {

/// Calls such as those of memcpy are replaced later, or made up later. In a
/// copy, their names are bound to the implementations.
static Bindings implementationsFor(Function &F) {
  Bindings Found;
  for (const Replacement &R : storedReplacements(*F.getParent()))
    if (!R.Name.empty() && !reachedBy(R).contains(&F))
      Found.emplace_back(StringRef(R.Name).starts_with("llvm.") ? R.Operation
                                                                : R.Name,
                         &R.scalar());
  return Found;
}

bool EmbedPass::work(const PassContext &Ctx) {
  if (Ctx.At == Point::End) {
    if (Ctx.isPreLink())
      return false;
    bool Threads = threadDispatches(Ctx.M);
    return weakenUnneededSymbols(Ctx.M) || Threads;
  }
  if (none_of(Ctx.M, awaitsEntryTest) &&
      !keepsAlive(Ctx.M, Protection::UntilEntryTest))
    return false;
  SmallVector<Function *> Restored =
      restoreAll(Ctx.M, Protection::UntilEntryTest);
  Ctx.invalidate();
  eraseUnused(Restored);
  CompilerHost Client(Ctx);
  embedMarked(
      Ctx, Client,
      [](const Function &F) {
        // Its calls of the original would be bound to itself.
        return !isProtected(F, Protection::Implementation) &&
               !F.hasFnAttribute(marks::EntryTest);
      },
      implementationsFor);
  Ctx.invalidate();
  if (Ctx.inlines())
    Ctx.run(RecomputeGlobalsAAPass());
  return true;
}

} // namespace calltailor
