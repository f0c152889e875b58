// EliminateCalls.cpp: decides which functions lose their calls.
// Invariant: symbols and addresses stay, every call that stays has a remark,
// and in auto mode no kernel gains spills or loses occupancy.
#include "llvm-passes/eliminate/EliminateCalls.h"

#include "common/Compat.h"
#include "common/IRMarks.h"
#include "common/Options.h"
#include "llvm-passes/eliminate/Flatten.h"
#include "llvm-passes/eliminate/Probe.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Copyable.h"
#include "llvm-passes/support/LocalCopy.h"
#include "llvm-passes/support/Report.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"

using namespace llvm;

namespace calltailor {

constexpr Reporter Report("calltailor-eliminate-calls");

using FunctionSet = SetVector<Function *>;

namespace {

class Eliminator {
public:
  Eliminator(const Stage &S, uint64_t Budget, bool Guarded,
             bool StillToOptimize)
      : S(S), Budget(Budget), Guarded(Guarded),
        StillToOptimize(StillToOptimize), Flat(S, Budget) {}

  void run();

private:
  FunctionSet reachedFrom(ArrayRef<Function *> Roots, bool SkipTooLarge);
  void flattenWhereNoWorse(SmallVector<Function *> Candidates);
  void reportCallsLeft(Function &F);

  const Stage &S;
  uint64_t Budget;
  bool Guarded, StillToOptimize;
  Flattener Flat;
  SmallVector<Function *> Kernels;
  /// Why a function keeps calls that could have been inlined.
  DenseMap<Function *, std::string> Spared;
};

} // namespace

/// With \p SkipTooLarge, what is below a call that the budget stopped is left
/// out: flattening it would only move the growth there.
FunctionSet Eliminator::reachedFrom(ArrayRef<Function *> Roots,
                                    bool SkipTooLarge) {
  FunctionSet Reached(Roots.begin(), Roots.end());
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (CallBase *Call : realCallsIn(*Reached[Next])) {
      Function *Callee = directCallee(*Call);
      if (Callee && !Callee->isDeclaration() &&
          (!SkipTooLarge || Flat.whyNotInline(*Call)))
        Reached.insert(Callee);
    }
  return Reached;
}

void Eliminator::flattenWhereNoWorse(SmallVector<Function *> Candidates) {
  erase_if(Candidates, [&](Function *F) { return !Flat.hasWork(*F); });
  SmallVector<Function *> Affected;
  DenseMap<Function *, FunctionSet> Reach;
  for (Function *Kernel :
       Guarded ? ArrayRef(Kernels) : ArrayRef<Function *>()) {
    FunctionSet &Own = Reach[Kernel] = reachedFrom(Kernel, false);
    if (any_of(Candidates, [&](Function *F) { return Own.contains(F); }))
      Affected.push_back(Kernel);
  }

  DenseMap<Function *, std::string> Figures;
  Comparison Costs;
  if (!Affected.empty())
    Costs = compareCosts(S, Affected, Candidates, Budget, StillToOptimize);
  for (Function *Kernel : Affected) {
    KernelCost Before = Costs.Before.lookup(Kernel->getName());
    KernelCost After = Costs.After.lookup(Kernel->getName());
    Figures[Kernel] = After.describe() + " without calls, against " +
                      Before.describe() + " with them";
    if (After.isWorseThan(Before))
      for (Function *F : Candidates)
        if (Reach[Kernel].contains(F))
          Spared.try_emplace(F, "'" + displayName(*Kernel) +
                                    "' would get worse: " + Figures[Kernel]);
  }

  for (Function *F : Candidates) {
    if (Spared.contains(F))
      continue;
    unsigned Inlined = Flat.flatten(*F);
    std::string Detail = Figures.lookup(F);
    Report.done(*F, *F, "flattened",
                Twine(Inlined) + " calls inlined" +
                    (Detail.empty() ? "" : "; " + Detail));
  }
}

void Eliminator::reportCallsLeft(Function &F) {
  if (!Report.wantsRemarks(F))
    return;
  uint64_t Size = F.getInstructionCount();
  for (CallBase *Call : realCallsIn(F)) {
    Function *Callee = directCallee(*Call);
    std::string Reason = Flat.whyNotInline(*Call).value_or(Spared.lookup(&F));
    if (Reason.empty())
      Reason = Flat.fits(*Call, Size)
                   ? "its caller stays a function of its own for another reason"
                   : "'" + displayName(F) + "' would have more than " +
                         std::to_string(Budget) +
                         " instructions; raise "
                         "-fplugin-arg-calltailor-max-inline-size";
    Report.missed(*Call, Callee ? *Callee : F,
                  Callee ? "not inlined" : "keeps an indirect call", Reason);
  }
}

/// No back end can call a kernel, so its callers get an ordinary copy.
static void separateCalledKernels(ArrayRef<Function *> Kernels) {
  for (Function *Kernel : Kernels) {
    if (directCallsOf(*Kernel).empty() || whyNotCopy(*Kernel))
      continue;
    Function *Copy = makeLocalCopy(*Kernel, InternalPrefix + Kernel->getName());
    Copy->setCallingConv(CallingConv::C);
    for (CallBase *Call : directCallsOf(*Kernel)) {
      Call->setCalledOperand(Copy);
      Call->setCallingConv(CallingConv::C);
    }
  }
}

/// Clang gives the body of each OpenCL kernel an external name. Only a kernel
/// of this module can give it LDS, so without a caller it could only trap.
static bool isStrandedKernelBody(Function &F) {
  constexpr unsigned LocalMemory = 3;
  return F.getName().starts_with("__clang_ocl_kern_imp_") && F.use_empty() &&
         any_of(instructions(F), [](Instruction &I) {
           return any_of(I.operand_values(), [](Value *Operand) {
             auto *Global = dyn_cast<GlobalVariable>(
                 isa<Constant>(Operand) && Operand->getType()->isPointerTy()
                     ? Operand->stripInBoundsOffsets()
                     : Operand);
             return Global && Global->getAddressSpace() == LocalMemory;
           });
         });
}

void Eliminator::run() {
  for (Function &F : S.M) {
    if (Guarded && !F.hasName()) // The probe finds functions by name.
      F.setName("unnamed");
    if (!F.isDeclaration() && marks::isKernel(F))
      Kernels.push_back(&F);
  }
  separateCalledKernels(Kernels);
  S.invalidate();
  flattenWhereNoWorse(Kernels);

  // Then the functions that stay anyway: visible, pointed to, or not inlinable.
  SmallVector<Function *> Roots;
  for (Function &F : S.M)
    if (!F.isDeclarationForLinker() &&
        (!F.isDiscardableIfUnused() || F.hasAddressTaken() ||
         marks::isKernel(F)))
      Roots.push_back(&F);
  SmallPtrSet<Function *, 16> Done(Kernels.begin(), Kernels.end());
  for (bool Found = true; Found;) {
    SmallVector<Function *> Next;
    for (Function *F : reachedFrom(Roots, /*SkipTooLarge=*/true))
      if (Done.insert(F).second)
        Next.push_back(F);
    Found = !Next.empty();
    flattenWhereNoWorse(Next);
  }

  for (Function *F : reachedFrom(Roots, /*SkipTooLarge=*/false))
    reportCallsLeft(*F);
  if (marks::nextLink(S.M) == marks::NextLink::None)
    for (Function &F : S.M)
      if (isStrandedKernelBody(F))
        F.setLinkage(GlobalValue::InternalLinkage);
  S.invalidate();
  S.run(GlobalDCEPass());
}

static bool eliminateCalls(const Stage &S, bool StillToOptimize) {
  Options Given = Options::of(S.M);
  bool IsAMDGPU = compat::tripleOf(S.M).isAMDGCN();
  // Naming the pass in a pipeline asks for it on any target.
  bool ByDefault = !S.Builder || (IsAMDGPU && S.optimizes());
  if (Given.EliminateCalls == Mode::Off ||
      (Given.EliminateCalls == Mode::Auto && !ByDefault))
    return false;
  Eliminator(S, Given.MaxInlineSize,
             /*Guarded=*/IsAMDGPU && Given.EliminateCalls == Mode::Auto,
             StillToOptimize)
      .run();
  return true;
}

bool eliminateCallsBeforeVectorizing(const Stage &S) {
  return eliminateCalls(S, /*StillToOptimize=*/true);
}

bool eliminateCallsAtEnd(const Stage &S) {
  return eliminateCalls(S, /*StillToOptimize=*/false);
}

} // namespace calltailor
