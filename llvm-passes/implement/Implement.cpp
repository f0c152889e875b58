// Implement.cpp: decides when each call goes to its implementation.
// Invariant: a function that the optimizer knows keeps its identity for as long
// as that is of use, and no run-time call of it outlives the last step, except
// those that its own implementation makes.
#include "llvm-passes/implement/Implement.h"

#include "common/Compat.h"
#include "common/IRMarks.h"
#include "llvm-passes/implement/Library.h"
#include "llvm-passes/implement/OwnCode.h"
#include "llvm-passes/implement/Replace.h"
#include "llvm-passes/implement/Trades.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Copyable.h"
#include "llvm-passes/support/DeadFunctions.h"
#include "llvm-passes/support/Hold.h"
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

/// Whether the optimizer may still make up calls of the served function.
static bool canReappear(const Service &Served, const Module &M) {
  TargetLibraryInfoImpl Library(compat::tripleOf(M));
  LibFunc Known = NotLibFunc;
  return !Served.Operation.empty() ||
         TargetLibraryInfo(Library).getLibFunc(Served.Name, Known);
}

/// Keeps the optimizer from making up calls of the served function in \p F.
static void forbidIdiom(Function &F, const Service &Served) {
  if (F.isDeclaration() || isMathOperation(Served.Operation) ||
      (!Served.Operation.empty() && !isIdiom(Served.Operation)))
    return;
  F.addFnAttr("no-builtin-" +
              (Served.Operation.empty() ? Served.Name : Served.Operation));
  if (Served.Operation == "memcmp")
    F.addFnAttr("no-builtin-bcmp");
}

static void serve(const Stage &S, const Service &Served, Instruction &I) {
  if (ImplementReport.wantsRemarks(*I.getFunction()))
    ImplementReport.done(I, Served.scalar(), "serves a call",
                         "it implements '" + demangle(Served.Name) + "'");
  replaceByCall(I, Served.scalar(), Served.vectors(), S);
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

static void prepareFunction(const Stage &S, Service &Served, Function &F) {
  // Stands for a function that is only declared while its other uses change.
  Function *StandIn = nullptr;
  if (F.isDeclaration())
    StandIn =
        Function::Create(F.getFunctionType(), GlobalValue::ExternalLinkage,
                         F.getAddressSpace(), "", &S.M);
  else if (std::optional<StringRef> Reason = whyNotCopy(F);
           Reason && !F.hasFnAttribute(Attribute::Naked))
    return Reporter::error(F,
                           "'" + displayName(F) +
                               "' cannot have an implementation: " + *Reason);
  else
    Served.OwnBody = makeLocalCopy(F, F.getName() + CopySuffix);
  keepOriginalForOwnCode(Served, F, StandIn ? *StandIn : *Served.OwnBody);

  if (Served.Operation.empty())
    for (CallBase *Call : directCallsOf(F))
      serve(S, Served, *Call);
  if (!StandIn)
    return forwardSymbol(F, Served.scalar());
  F.removeDeadConstantUsers();
  F.replaceUsesWithIf(&Served.scalar(), [](Use &U) {
    auto *Call = dyn_cast<CallBase>(U.getUser());
    return !Call || !Call->isCallee(&U);
  });
  StandIn->replaceAllUsesWith(&F);
  StandIn->eraseFromParent();
}

/// The vectorizer finds a form by its name, and under LTO it runs among the
/// functions of other files. So each form gets a name that no other can have.
static void nameVectorFormsForLink(Service &Served) {
  Module &M = *Served.scalar().getParent();
  marks::NextLink Link = marks::nextLink(M);
  for (Function *&Form : drop_begin(Served.Forms)) {
    // In a full link, it is the local one of two namesakes that is renamed.
    if (Link == marks::NextLink::None ||
        (Link == marks::NextLink::Full && !Form->hasLocalLinkage()))
      continue;
    std::string Name =
        (GlobalValue::dropLLVMManglingEscape(Form->getName()) + CopySuffix +
         "." +
         Twine(xxh3_64bits(M.getSourceFileName() + getUniqueModuleId(&M)) ^
               StructuralHash(M, /*DetailedHash=*/true)))
            .str();
    // The form keeps its own name, which assembly or a debugger may use.
    Function *Named =
        Function::Create(Form->getFunctionType(), GlobalValue::InternalLinkage,
                         Form->getAddressSpace(), Name, &M);
    Named->setCallingConv(Form->getCallingConv());
    Named->setAttributes(Form->getAttributes());
    Named->removeFnAttr(Attribute::Naked);
    forwardTo(*std::exchange(Form, Named), *clearBody(*Named));
  }
}

bool prepareImplementations(const Stage &S) {
  SmallVector<Service, 0> Services =
      takeMarkedServices(S.M, S.functionAnalyses());
  if (Services.empty())
    return false;
  recordSourceOperations(S.M);
  for (Service &Served : Services) {
    Function &F = *S.M.getFunction(Served.Name);
    nameVectorFormsForLink(Served);
    if (!F.isIntrinsic())
      prepareFunction(S, Served, F);
    if (canReappear(Served, S.M)) {
      for (GlobalObject *Object : reachedBy(Served))
        if (auto *Own = dyn_cast<Function>(Object))
          forbidIdiom(*Own, Served);
      // Once inlined, its own calls could not be told from the others.
      for (Function *Form : Served.Forms)
        pin(*Form, ImplementOwner);
    } else {
      for (Function &Any : S.M)
        Any.removeFnAttr(Served.exemption());
      if (Served.vectors().empty()) {
        if (Served.OwnBody)
          eraseUnused(Served.OwnBody);
        continue;
      }
      Served.Name = ""; // Only the vector forms are still needed.
      Served.OwnBody = nullptr;
    }
    storeService(S.M, Served);
  }
  if (!hasStoredServices(S.M))
    dropSourceOperations(S.M);
  S.invalidate();
  return true;
}

/// Serves every call that is there now. Returns the functions that changed.
static SmallVector<WeakVH> serveAll(const Stage &S, const Service &Served,
                                    bool IsLast) {
  SmallVector<WeakVH> Changed;
  if (Served.Name.empty())
    return Changed;
  auto IsCall = [&](Instruction &I) {
    return isServedBy(I, Served) && !keepInPlace(I, S, /*Rewrite=*/false);
  };
  bool CallsOriginal = exemptOwnCode(Served, IsCall);
  for (Function &F : S.M) {
    bool Exempt = F.hasFnAttribute(Served.exemption());
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (!isServedBy(I, Served) || keepInPlace(I, S, /*Rewrite=*/IsLast))
        continue;
      if (!Exempt)
        serve(S, Served, I);
      else if (Served.OwnBody && &F != Served.OwnBody) // The symbol forwards.
        replaceByCall(I, *Served.OwnBody, {}, S);
      if (Changed.empty() || Changed.back() != &F)
        Changed.push_back(&F);
    }
  }
  if (!CallsOriginal && isMathOperation(Served.Operation))
    for (Function *Form : Served.Forms)
      unpin(*Form, ImplementOwner);
  return Changed;
}

static SmallVector<WeakVH>
serveThose(const Stage &S, bool IsLast,
           function_ref<bool(const Service &)> IsDue) {
  SmallVector<Service, 0> Services = storedServices(S.M);
  SmallVector<WeakVH> Changed;
  if (none_of(Services, IsDue))
    return Changed;
  undoTrades(S, Services);
  for (const Service &Served : make_filter_range(Services, IsDue))
    append_range(Changed, serveAll(S, Served, IsLast));
  S.invalidate();
  return Changed;
}

bool implementMarked(const Stage &S) {
  serveThose(S, /*IsLast=*/false, [](const Service &Served) {
    return marks::hasMarkedParameter(Served.scalar());
  });
  return hasStoredServices(S.M);
}

bool implementMath(const Stage &S) {
  // AMDGPU notes what each kernel's calls need before the last step.
  bool All = compat::tripleOf(S.M).isAMDGPU();
  SmallVector<WeakVH> Changed =
      serveThose(S, /*IsLast=*/false, [&](const Service &Served) {
        return All || !isIdiom(Served.Operation);
      });
  if (!Changed.empty())
    S.reoptimize(Changed);
  return hasStoredServices(S.M);
}

/// The full inliner would bring passes that make up calls again.
static void inlineIfCheap(const Stage &S, Function &Form) {
  FunctionAnalysisManager &Analyses = S.functionAnalyses();
  auto Assumptions = [&](Function &F) -> AssumptionCache & {
    return Analyses.getResult<AssumptionAnalysis>(F);
  };
  auto Library = [&](Function &F) -> const TargetLibraryInfo & {
    return Analyses.getResult<TargetLibraryAnalysis>(F);
  };
  SmallSetVector<Function *, 8> Callers;
  for (CallBase *Call : directCallsOf(Form)) {
    Function *Caller = Call->getFunction();
    InlineFunctionInfo Info;
    if (Caller != &Form && callMatches(*Call, Form) &&
        getInlineCost(
            *Call,
            getInlineParams(S.Level.getSpeedupLevel(), S.Level.getSizeLevel()),
            Analyses.getResult<TargetIRAnalysis>(Form), Assumptions, Library) &&
        InlineFunction(*Call, Info, /*MergeAttributes=*/true).isSuccess()) {
      S.invalidate(*Caller);
      Callers.insert(Caller);
    }
  }
  for (Function *Caller : Callers) {
    if (Caller->hasOptNone())
      continue;
    S.run(InstSimplifyPass(), *Caller);
    S.run(SimplifyCFGPass(), *Caller);
  }
}

bool finishImplementations(const Stage &S) {
  if (!hasStoredServices(S.M))
    return false;
  serveThose(S, /*IsLast=*/true, [](const Service &) { return true; });
  SmallVector<Service, 0> Services = storedServices(S.M);
  dropStoredServices(S.M);
  dropSourceOperations(S.M);

  SmallSetVector<Function *, 8> Ours;
  for (const Service &Served : Services) {
    Ours.insert(Served.Forms.begin(), Served.Forms.end());
    if (Served.OwnBody)
      Ours.insert(Served.OwnBody);
    for (Function &F : S.M) {
      F.removeFnAttr(Served.exemption());
      if (!Served.Name.empty()) // For the linker's optimizer and the back end.
        forbidIdiom(F, Served);
    }
    // ThinLTO vectorizes only at the link, and so does a pipeline yet to come.
    if (marks::nextLink(S.M) != marks::NextLink::None || !S.Builder) {
      if (!Served.vectors().empty())
        appendToCompilerUsed(S.M, SmallVector<GlobalValue *>(Served.vectors()));
    } else {
      for (CallBase *Call : directCallsOf(Served.scalar()))
        withdrawVectorForms(*Call);
    }
  }
  for (Function &F : S.M)
    if (isPinned(F, ImplementOwner)) {
      unpin(F, ImplementOwner);
      Ours.insert(&F);
    }
  S.invalidate();
  for (Function *F : Ours)
    if (S.Builder && !F->isDeclaration())
      inlineIfCheap(S, *F);
  S.invalidate();
  eraseUnused(Ours.getArrayRef());
  return true;
}

} // namespace calltailor
