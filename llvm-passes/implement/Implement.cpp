// Implement.cpp: decides when each call goes to its implementation.
//
//   [[implemented_by(quickSin)]] double sin(double);
//   sin(x) + sin(0.0)             =>     quickSin(x)
//
// Invariant: a function that the optimizer knows keeps its identity for as long
// as that is of use, and no run-time call of it outlives the last step, except
// those that its own implementation makes.
#include "llvm-passes/implement/Implement.h"

#include "common/Compat.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/implement/LibcallRewrites.h"
#include "llvm-passes/implement/Library.h"
#include "llvm-passes/implement/OwnCode.h"
#include "llvm-passes/implement/Replace.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Copyable.h"
#include "llvm-passes/support/DeadFunctions.h"
#include "llvm-passes/support/LocalCopy.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace calltailor {

/// Whether the optimizer may still make up calls of the implemented function.
static bool canReappear(const Replacement &R, const Module &M) {
  TargetLibraryInfoImpl Library(compat::tripleOf(M));
  LibFunc Known = NotLibFunc;
  return !R.Operation.empty() ||
         TargetLibraryInfo(Library).getLibFunc(R.Name, Known);
}

/// Keeps the optimizer from making up calls of the implemented function in \p
/// F.
static void forbidIdiom(Function &F, const Replacement &R) {
  if (F.isDeclaration() || isMathOperation(R.Operation) ||
      (!R.Operation.empty() && !isIdiom(R.Operation)))
    return;
  F.addFnAttr("no-builtin-" + (R.Operation.empty() ? R.Name : R.Operation));
  if (R.Operation == "memcmp")
    F.addFnAttr("no-builtin-bcmp");
}

static void replace(const PassContext &Ctx, const Replacement &R,
                    Instruction &I) {
  if (ImplementReport.wantsRemarks(*I.getFunction()))
    ImplementReport.done(I, R.scalar(), "serves a call",
                         "it implements '" + demangle(R.Name) + "'");
  replaceByCall(I, R.scalar(), R.vectors(), Ctx);
}

static void forwardSymbol(Function &F, Function &Implementation) {
  if (F.isVarArg() || any_of(F.args(), std::mem_fn(&Argument::hasInAllocaAttr)))
    return ImplementReport.warning(
        F, "the symbol '" + displayName(F) +
               "' keeps its own body, because its arguments cannot be handed "
               "on; only direct calls reach the implementation");
  F.removeFnAttr(Attribute::Naked);
  F.setMetadata(marks::ValueLists, nullptr);
  forwardTo(Implementation, *clearBody(F));
}

static void prepareFunction(const PassContext &Ctx, Replacement &R,
                            Function &F) {
  // Stands for a function that is only declared while its other uses change.
  Function *StandIn = nullptr;
  if (F.isDeclaration())
    StandIn =
        Function::Create(F.getFunctionType(), GlobalValue::ExternalLinkage,
                         F.getAddressSpace(), "", &Ctx.M);
  else if (MaybeRefusal Why = whyNotCopy(F);
           Why && !F.hasFnAttribute(Attribute::Naked))
    return Reporter::error(
        F, "'" + displayName(F) +
               "' cannot have an implementation: " + Why->text());
  else
    R.OwnBody = makeLocalCopy(F, F.getName() + CopySuffix);
  keepOriginalForOwnCode(R, F, StandIn ? *StandIn : *R.OwnBody);

  if (R.Operation.empty())
    for (CallBase *Call : directCallsOf(F))
      replace(Ctx, R, *Call);
  if (!StandIn)
    return forwardSymbol(F, R.scalar());
  F.removeDeadConstantUsers();
  F.replaceUsesWithIf(&R.scalar(), [](Use &U) {
    auto *Call = dyn_cast<CallBase>(U.getUser());
    return !Call || !Call->isCallee(&U);
  });
  StandIn->replaceAllUsesWith(&F);
  StandIn->eraseFromParent();
}

/// The vectorizer finds a form by its name, and under LTO it runs among the
/// functions of other files. So each form gets a name that no other can have.
static void nameVectorVariantsForLink(const PassContext &Ctx, Replacement &R) {
  Module &M = Ctx.M;
  for (Function *&Variant : drop_begin(R.Functions)) {
    // In a full link, it is the local one of two namesakes that is renamed.
    if (!Ctx.isPreLink() ||
        (Ctx.Phase == LTOPhase::FullPreLink && !Variant->hasLocalLinkage()))
      continue;
    std::string Name =
        (GlobalValue::dropLLVMManglingEscape(Variant->getName()) + CopySuffix +
         "." +
         Twine(xxh3_64bits(M.getSourceFileName() + getUniqueModuleId(&M)) ^
               StructuralHash(M, /*DetailedHash=*/true)))
            .str();
    // The form keeps its own name, which assembly or a debugger may use.
    Function *Named = Function::Create(Variant->getFunctionType(),
                                       GlobalValue::InternalLinkage,
                                       Variant->getAddressSpace(), Name, &M);
    Named->setCallingConv(Variant->getCallingConv());
    Named->setAttributes(Variant->getAttributes());
    Named->removeFnAttr(Attribute::Naked);
    forwardTo(*std::exchange(Variant, Named), *clearBody(*Named));
  }
}

std::optional<SmallVector<Function *>>
prepareImplementations(const PassContext &Ctx) {
  SmallVector<Replacement, 0> Replacements =
      takeMarkedReplacements(Ctx.M, Ctx.functionAnalyses());
  if (Replacements.empty())
    return std::nullopt;
  SmallVector<Function *> NotInlinable;
  recordSourceOperations(Ctx.M);
  for (Replacement &R : Replacements) {
    Function &F = *Ctx.M.getFunction(R.Name);
    nameVectorVariantsForLink(Ctx, R);
    if (!F.isIntrinsic())
      prepareFunction(Ctx, R, F);
    if (canReappear(R, Ctx.M)) {
      for (GlobalObject *Object : reachedBy(R))
        if (auto *Own = dyn_cast<Function>(Object))
          forbidIdiom(*Own, R);
      append_range(NotInlinable, R.Functions);
    } else {
      for (Function &Any : Ctx.M)
        Any.removeFnAttr(R.exemption());
      if (R.vectors().empty()) {
        if (R.OwnBody)
          eraseUnused(R.OwnBody);
        continue;
      }
      R.Name = ""; // Only the vector forms are still needed.
      R.OwnBody = nullptr;
    }
    storeReplacement(Ctx.M, R);
  }
  if (!hasStoredReplacements(Ctx.M))
    dropSourceOperations(Ctx.M);
  // So is the copy of one implementation that serves as another's helper.
  for (Function &F : Ctx.M)
    if (count_if(Replacements, [&](const Replacement &R) {
          return F.hasFnAttribute(R.exemption());
        }) > 1)
      NotInlinable.push_back(&F);
  Ctx.invalidate();
  return NotInlinable;
}

static void replaceAll(const PassContext &Ctx, const Replacement &R,
                       ReplacedCalls &Done) {
  auto IsCall = [&](Instruction &I) {
    return isReplacedBy(I, R) && !keepInPlace(I, Ctx, /*Rewrite=*/false);
  };
  bool CallsOriginal = exemptOwnCode(R, IsCall);
  for (Function &F : Ctx.M) {
    bool Exempt = F.hasFnAttribute(R.exemption());
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (!isReplacedBy(I, R) ||
          keepInPlace(I, Ctx, /*Rewrite=*/Ctx.At == Point::End))
        continue;
      if (!Exempt)
        replace(Ctx, R, I);
      else if (R.OwnBody && &F != R.OwnBody) // The symbol forwards.
        replaceByCall(I, *R.OwnBody, {}, Ctx);
      if (Done.Changed.empty() || Done.Changed.back() != &F)
        Done.Changed.push_back(&F);
    }
  }
  if (!CallsOriginal && isMathOperation(R.Operation))
    append_range(Done.Inlinable, R.Functions);
}

ReplacedCalls replaceCalls(const PassContext &Ctx) {
  auto IsDue = [&](const Replacement &R) {
    if (Ctx.At == Point::BeforeSpecializer)
      return hasDemand(R.scalar());
    // AMDGPU notes what each kernel's calls need before the last step.
    return Ctx.At == Point::End || !isIdiom(R.Operation) ||
           compat::tripleOf(Ctx.M).isAMDGPU();
  };
  SmallVector<Replacement, 0> Replacements = storedReplacements(Ctx.M);
  ReplacedCalls Done;
  if (none_of(Replacements, IsDue))
    return Done;
  undoLibcallRewrites(Ctx, Replacements);
  for (const Replacement &R : make_filter_range(Replacements, IsDue))
    if (!R.Name.empty())
      replaceAll(Ctx, R, Done);
  Ctx.invalidate();
  return Done;
}

/// The full inliner would bring passes that make up calls again.
static void inlineIfCheap(const PassContext &Ctx, Function &Variant) {
  FunctionAnalysisManager &Analyses = Ctx.functionAnalyses();
  auto Assumptions = [&](Function &F) -> AssumptionCache & {
    return Analyses.getResult<AssumptionAnalysis>(F);
  };
  auto Library = [&](Function &F) -> const TargetLibraryInfo & {
    return Analyses.getResult<TargetLibraryAnalysis>(F);
  };
  SmallSetVector<Function *, 8> Callers;
  for (CallBase *Call : directCallsOf(Variant)) {
    Function *Caller = Call->getFunction();
    InlineFunctionInfo Info;
    if (Caller != &Variant && callMatches(*Call, Variant) &&
        getInlineCost(*Call,
                      getInlineParams(Ctx.Level.getSpeedupLevel(),
                                      Ctx.Level.getSizeLevel()),
                      Analyses.getResult<TargetIRAnalysis>(Variant),
                      Assumptions, Library) &&
        InlineFunction(*Call, Info, /*MergeAttributes=*/true).isSuccess()) {
      Ctx.invalidate(*Caller);
      Callers.insert(Caller);
    }
  }
  for (Function *Caller : Callers) {
    if (Caller->hasOptNone())
      continue;
    Ctx.run(InstSimplifyPass(), *Caller);
    Ctx.run(SimplifyCFGPass(), *Caller);
  }
}

void finishImplementations(const PassContext &Ctx,
                           ArrayRef<Function *> Inlinable) {
  SmallVector<Replacement, 0> Replacements = storedReplacements(Ctx.M);
  dropStoredReplacements(Ctx.M);
  dropSourceOperations(Ctx.M);

  SmallSetVector<Function *, 8> Ours;
  for (const Replacement &R : Replacements) {
    Ours.insert(R.Functions.begin(), R.Functions.end());
    if (R.OwnBody)
      Ours.insert(R.OwnBody);
    for (Function &F : Ctx.M) {
      F.removeFnAttr(R.exemption());
      if (!R.Name.empty()) // For the linker's optimizer and the back end.
        forbidIdiom(F, R);
    }
    // ThinLTO vectorizes only at the link, and so does a pipeline yet to come.
    if (Ctx.hasSequel()) {
      if (!R.vectors().empty())
        appendToCompilerUsed(Ctx.M, SmallVector<GlobalValue *>(R.vectors()));
    } else {
      for (CallBase *Call : directCallsOf(R.scalar()))
        withdrawVectorVariants(*Call);
    }
  }
  Ours.insert(Inlinable.begin(), Inlinable.end());
  Ctx.invalidate();
  for (Function *F : Ours)
    if (!Ctx.isAlone() && !F->isDeclaration())
      inlineIfCheap(Ctx, *F);
  Ctx.invalidate();
  eraseUnused(Ours.getArrayRef());
}

} // namespace calltailor
