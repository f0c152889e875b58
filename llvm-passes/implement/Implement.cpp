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
#include "llvm-passes/implement/BackEndCalls.h"
#include "llvm-passes/implement/ForLink.h"
#include "llvm-passes/implement/ForeignHelpers.h"
#include "llvm-passes/implement/Forms.h"
#include "llvm-passes/implement/Fortified.h"
#include "llvm-passes/implement/LibcallRewrites.h"
#include "llvm-passes/implement/Library.h"
#include "llvm-passes/implement/LibraryKnowledge.h"
#include "llvm-passes/implement/MadeUpCalls.h"
#include "llvm-passes/implement/OwnCode.h"
#include "llvm-passes/implement/Replace.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/DeadFunctions.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/Inlining.h"
#include "llvm-passes/support/LocalCopy.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace calltailor {

/// Whether the compiler may still make up calls of the implemented function.
static bool canReappear(const Replacement &R) {
  return !R.Operation.empty() || isLibraryFunction(R.Name) ||
         mayBeCalledByBackEnd(R);
}

/// Keeps the optimizer from making up calls of the implemented functions in \p
/// Where.
template <class Range>
static void forbidIdioms(Range &&Where, ArrayRef<Replacement> All,
                         LLVMContext &Context) {
  AttrBuilder Guards(Context);
  for (const Replacement &R : All) {
    if (R.Operation.empty() ? isLibraryFunction(R.Name) : isIdiom(R.Operation))
      Guards.addAttribute("no-builtin-" +
                          (R.Operation.empty() ? R.Name : R.Operation));
    if (R.Operation == "memcmp")
      Guards.addAttribute("no-builtin-bcmp");
  }
  for (GlobalObject *Object : Where)
    if (auto *F = dyn_cast<Function>(Object);
        F && !F->isDeclaration() && Guards.hasAttributes())
      F->addFnAttrs(Guards);
}

static void replace(const PassContext &Ctx, const Replacement &R,
                    Instruction &I) {
  if (!R.HasOnlyVectors && ImplementReport.wantsRemarks(*I.getFunction()))
    ImplementReport.done(I, R.scalar(), "serves a call",
                         "it implements '" + demangle(R.Name) + "'");
  replaceByCall(I, R.scalar(), R.vectors(), Ctx);
}

/// Even unused, a hidden one would be an undefined symbol of the object file.
static void eraseIfUnusedDeclaration(Function *F, const PassContext &Ctx) {
  if (!F || !F->isDeclaration() || F->isConstantUsed())
    return;
  F->removeDeadConstantUsers();
  Ctx.functionAnalyses().clear(*F, "");
  F->eraseFromParent();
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
  else if (MaybeRefusal Why = whyNot(Transformation::Duplicate, F);
           Why && !F.hasFnAttribute(Attribute::Naked))
    return Reporter::error(
        F, "'" + displayName(F) +
               "' cannot have an implementation: " + Why->text());
  else
    R.OwnBody = makeLocalCopy(F, F.getName() + CopySuffix);
  keepOriginalForOwnCode(R, F, StandIn ? *StandIn : *R.OwnBody);

  SmallVector<Function *> Served;
  if (!StandIn)
    Served.push_back(&F);
  if (R.Operation.empty() && !mayReplaceLate(F, R, Ctx)) {
    // abs(-3) may still fold. If it does not, a later step replaces it.
    bool MayFold = Ctx.inlines() && StandIn && F.doesNotAccessMemory() &&
                   isLibraryFunction(R.Name);
    for (CallBase *Call : directCallsOf(F))
      if (!MayFold || !all_of(Call->args(), IsaPred<ConstantInt>)) {
        Served.push_back(Call->getFunction());
        replace(Ctx, R, *Call);
      }
  }
  noteServedFunctions(R, Served);
  if (!StandIn)
    return forwardSymbol(F, R.scalar());
  F.removeDeadConstantUsers();
  F.replaceUsesWithIf(&R.scalar(), [&](Use &U) {
    auto *Call = dyn_cast<CallBase>(U.getUser());
    return !R.HasOnlyVectors && (!Call || !Call->isCallee(&U));
  });
  StandIn->replaceAllUsesWith(&F);
  StandIn->eraseFromParent();
}

std::optional<SmallVector<Function *>>
prepareImplementations(const PassContext &Ctx) {
  SmallVector<Replacement, 0> Replacements =
      takeMarkedReplacements(Ctx.M, Ctx.functionAnalyses());
  if (Replacements.empty())
    return std::nullopt;
  SmallVector<Function *> NotInlinable;
  SmallVector<WeakVH> Finished;
  recordSourceOperations(Ctx.M);
  for (Replacement &R : Replacements) {
    Function &F = *Ctx.M.getFunction(R.Name);
    for (Function &Helper : Ctx.M)
      if (Helper.hasFnAttribute(marks::CallsOriginals) &&
          !Helper.isDeclaration() && &Helper != &F) {
        Helper.addFnAttr(R.exemption());
        if (canReappear(R))
          NotInlinable.push_back(&Helper);
      }
    prepareForms(Ctx, R);
    splitFortifiedCalls(F, R);
    restoreAbsoluteValues(F);
    if (!F.isIntrinsic())
      prepareFunction(Ctx, R, F);
    noteForeignHelpers(R);
    if (canReappear(R)) {
      forbidIdioms(reachedBy(R), R, Ctx.M.getContext());
      append_range(NotInlinable, R.Functions);
    } else {
      for (Function *Own : R.exemptFunctions())
        Own->removeFnAttr(R.exemption());
      reportFortifiedCalls(Ctx.M, R);
      if (R.vectors().empty()) {
        Finished.append({&F, &R.scalar()});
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
  if (Ctx.inlines())
    forbidTrades(Ctx.M, Replacements);
  // So is the copy of one implementation that serves as another's helper.
  SmallPtrSet<Function *, 8> Exempt;
  SmallPtrSet<Value *, 8> StillNeeded;
  for (const Replacement &R : storedReplacements(Ctx.M)) {
    StillNeeded.insert(R.Functions.begin(), R.Functions.end());
    for (Function *F : R.exemptFunctions())
      if (!Exempt.insert(F).second)
        NotInlinable.push_back(F);
  }
  for (Value *F : Finished)
    if (F && !StillNeeded.contains(F))
      eraseIfUnusedDeclaration(cast<Function>(F), Ctx);
  Ctx.invalidate();
  return NotInlinable;
}

/// Whether the optimizer is done with the function, and cannot make it up
/// again.
static bool isOver(const Replacement &R, const PassContext &Ctx) {
  return R.Operation.empty() && !mayBeCalledByBackEnd(R) &&
         Ctx.At == Point::BeforeVectorizer;
}

static void replaceAll(const PassContext &Ctx, const Replacement &R,
                       ReplacedCalls &Done) {
  auto IsCall = [&](Instruction &I) {
    return isReplacedBy(I, R) && !keepInPlace(I, Ctx, /*Rewrite=*/false);
  };
  bool CallsOriginal = exemptOwnCode(R, IsCall);
  // Most functions are only called, so their users are all there is to look at.
  SmallVector<Instruction *> Found;
  if (Function *F = R.Operation.empty() ? Ctx.M.getFunction(R.Name) : nullptr)
    append_range(Found, reverse(directCallsOf(*F)));
  else if (!R.Operation.empty())
    for (Function &Any : Ctx.M)
      for (Instruction &I : instructions(Any))
        if (isa<CallBase>(I) || I.getOpcode() == Instruction::FRem)
          Found.push_back(&I);
  SmallVector<Function *> Served;
  for (Instruction *I : Found) {
    Function &F = *I->getFunction();
    if (!isReplacedBy(*I, R) ||
        keepInPlace(*I, Ctx, /*Rewrite=*/Ctx.At == Point::End))
      continue;
    if (!F.hasFnAttribute(R.exemption())) {
      replace(Ctx, R, *I);
      Served.push_back(&F);
    } else if (R.OwnBody && &F != R.OwnBody) { // The symbol forwards.
      replaceByCall(*I, *R.OwnBody, {}, Ctx);
    }
    if (Done.Changed.empty() || Done.Changed.back() != &F)
      Done.Changed.push_back(&F);
  }
  noteServedFunctions(R, Served);
  if (!CallsOriginal && (isOver(R, Ctx) || isMathOperation(R.Operation)))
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
  if (Ctx.At != Point::BeforeSpecializer)
    allowTrades(Ctx.M);
  if (none_of(Replacements, IsDue))
    return Done;
  undoLibcallRewrites(Ctx, Replacements);
  for (const Replacement &R : make_filter_range(Replacements, IsDue))
    if (!R.Name.empty())
      replaceAll(Ctx, R, Done);
  // An implementation is inlined only into functions that have its guards.
  erase_if(Replacements, [&](const Replacement &R) { return !isOver(R, Ctx); });
  forbidIdioms(make_pointer_range(Ctx.M), Replacements, Ctx.M.getContext());
  Ctx.invalidate();
  return Done;
}

/// The full inliner would bring passes that make up calls again.
static void inlineCheapCallsOf(const PassContext &Ctx, Function &Variant) {
  SmallSetVector<Function *, 8> Callers;
  for (CallBase *Call : directCallsOf(Variant))
    if (Function *Caller = Call->getFunction();
        inlineIfCheap(*Call, Ctx.Level, Ctx.functionAnalyses()))
      Callers.insert(Caller);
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

  SmallSetVector<Function *, 8> Ours(Inlinable.begin(), Inlinable.end());
  for (const Replacement &R : Replacements) {
    Ours.insert(R.Functions.begin(), R.Functions.end());
    if (R.OwnBody)
      Ours.insert(R.OwnBody);
  }
  for (const Replacement &R : Replacements)
    if (Function *F = Ctx.M.getFunction(R.Name); !Ours.contains(F))
      eraseIfUnusedDeclaration(F, Ctx);
  StringSet<> LeftForLink =
      serveBackEndCalls(Ctx, Replacements, [](auto &, auto &) { return true; });

  SetVector<GlobalObject *> OwnCode;
  for (const Replacement &R : Replacements)
    OwnCode.set_union(reachedBy(R));
  for (const Replacement &R : Replacements) {
    reportFortifiedCalls(Ctx.M, R);
    if (Ctx.isPreLink() && mayBeCalledByBackEnd(R))
      leaveForLink(
          Ctx.M, R,
          LeftForLink.contains(R.Name) || any_of(Ctx.M, [&](Function &F) {
            return !OwnCode.contains(&F) && mayLeadToCallOf(R.Name, F);
          }));
    for (Function *Own : R.exemptFunctions())
      Own->removeFnAttr(R.exemption());
    // ThinLTO vectorizes only at the link, and so does a pipeline yet to come.
    if (Ctx.hasSequel()) {
      if (!R.vectors().empty())
        appendToCompilerUsed(Ctx.M, SmallVector<GlobalValue *>(R.vectors()));
    } else {
      for (CallBase *Call : directCallsOf(R.scalar()))
        withdrawVectorVariants(*Call);
    }
  }
  // For the linker's optimizer and the back end.
  forbidIdioms(make_pointer_range(Ctx.M), Replacements, Ctx.M.getContext());
  Ctx.invalidate();
  for (Function *F : Ours)
    if (!Ctx.isAlone() && !F->isDeclaration())
      inlineCheapCallsOf(Ctx, *F);
  Ctx.invalidate();
  SmallVector<WeakVH> Left(Ours.begin(), Ours.end());
  eraseUnused(Ours.getArrayRef());
  for (Function *F : survivors(Left))
    eraseIfUnusedDeclaration(F, Ctx);
}

} // namespace calltailor
