// PrepareLinkPass.cpp: lets the linker specialize across files.
//
//   full LTO:  a general body is left as it is, for the link to copy
//   ThinLTO:   a caller asks for the body to be imported, and a formatter that
//              is built for size sets its floating-point part aside
//
// Invariant: a link that does not load the passes still gives a right program.
#include "common/Options.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/pipeline/Imports.h"
#include "llvm-passes/pipeline/MarksOnCalls.h"
#include "llvm-passes/pipeline/Passes.h"
#include "llvm-passes/pipeline/Protection.h"
#include "llvm-passes/pipeline/RarePart.h"
#include "llvm-passes/pipeline/TriedBodies.h"
#include "llvm-passes/support/FunctionProperties.h"
#include "llvm-passes/support/OwnBodies.h"

#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace calltailor {

/// AddressSanitizer keeps a table of labels alive, and LLVM's linker crashes if
/// their function is dead. It may be, now that its calls go to copies.
static void keepOwnersOfLabels(Module &M) {
  for (Function &F : M)
    if (checksAccesses(F) &&
        any_of(F, std::mem_fn(&BasicBlock::hasAddressTaken)))
      appendToCompilerUsed(M, &F);
}

bool PrepareLinkPass::work(const PassContext &Ctx) {
  if (!Ctx.isPreLink())
    return false;
  SmallVector<Function *> Marked(
      make_pointer_range(make_filter_range(Ctx.M, hasDemand)));
  if (Ctx.At == Point::BeforeVectorizer) {
    for (Function *F : Marked)
      if (F->isDeclarationForLinker())
        putMarksOnCalls(*F);
      else if (Ctx.Phase == LTOPhase::FullPreLink && !F->hasOptNone())
        protect(*F, Protection::UntilFullLink);
    if (!Marked.empty())
      keepOwnersOfLabels(Ctx.M);
    return !Marked.empty();
  }
  NamedMDNode *Build = Ctx.M.getNamedMetadata(marks::MarkedBuild);
  if (Marked.empty() && !Build)
    return false;
  if (Build)
    Build->eraseFromParent();
  if (Ctx.Phase != LTOPhase::ThinPreLink) {
    restoreAll(Ctx.M, Protection::UntilFullLink);
    return true;
  }
  Options Given = Options::of(Ctx.M);
  bool Follows = Given.Follows && Ctx.optimizes();
  if (std::optional<RarePart> Part = Follows && !Given.HasOneSection
                                         ? findSoftFloatPart(Ctx)
                                         : std::nullopt) {
    OwnUse Use = useByOtherFiles(Ctx.M);
    SmallSetVector<Function *, 8> Way = wayTo(Part->Original, Use);
    split(*Part);
    redirectToLocalBodies(Part->Helpers);
    seal(Way.getArrayRef());
  }
  prepareImports(Ctx.M, Follows);
  return true;
}

} // namespace calltailor
