// EliminateCalls.cpp: decides which functions lose their calls.
//
//   kernel() { table[i](x); }     =>     kernel() { i ? -x : x + 1; }
//
// Invariant: symbols and addresses stay, every callee that stays has a remark,
// and in auto mode no kernel gains spills or loses occupancy. Nor does it get
// its own copy of a large body that many share, unless it gains by that.
#include "llvm-passes/eliminate/EliminateCalls.h"

#include "common/Compat.h"
#include "common/IRMarks.h"
#include "common/Limits.h"
#include "common/Options.h"
#include "llvm-passes/eliminate/Flatten.h"
#include "llvm-passes/eliminate/Probe.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/LocalCopy.h"
#include "llvm-passes/support/LongBlocks.h"
#include "llvm-passes/support/Remarks.h"

#include "llvm/ADT/MapVector.h"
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
  Eliminator(const PassContext &Ctx, uint64_t Budget, bool Guarded,
             bool StillToOptimize)
      : Ctx(Ctx), Budget(Budget), Guarded(Guarded),
        StillToOptimize(StillToOptimize), Flat(Ctx, Budget, Guarded) {}

  void run();

private:
  FunctionSet reachedFrom(ArrayRef<Function *> Roots, bool SkipTooLarge);
  void findCostlyCallees();
  Function *costlyCalleeOf(Function &F);
  MaybeRefusal whyNotTry(Function &F);
  void flattenWhereNoWorse(SmallVector<Function *> Candidates);
  void reportCallsLeft(Function &F);

  const PassContext &Ctx;
  uint64_t Budget;
  bool Guarded, StillToOptimize;
  Flattener Flat;
  SmallVector<Function *> Kernels, Flattened;
  /// Why a function keeps calls that could have been inlined.
  DenseMap<Function *, MaybeRefusal> Spared;
  SmallPtrSet<Function *, 8> Costly;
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

/// The large functions that would be copied often, if all those copies together
/// would add much code.
void Eliminator::findCostlyCallees() {
  MapVector<Function *, uint64_t> Sharers;
  for (Function *Kernel : Kernels)
    for (Function *F : reachedFrom(Kernel, /*SkipTooLarge=*/false))
      ++Sharers[F];
  uint64_t Growth = 0;
  for (auto [F, Count] : Sharers) {
    SmallVector<CallBase *> Calls = directCallsOf(*F);
    erase_if(Calls, [&](CallBase *Call) {
      return Flat.whyNotInline(*Call).has_value();
    });
    if (Calls.empty() || (Count < 2 && Calls.size() <= limits::RepeatedCalls) ||
        Flat.flatSize(*F) <= limits::SharedCallee)
      continue;
    Growth += Flat.flatSize(*F) * (std::max<uint64_t>(Count, Calls.size()) - 1);
    Costly.insert(F);
  }
  if (Growth <= Ctx.M.getInstructionCount() / limits::SharedGrowth)
    Costly.clear();
}

Function *Eliminator::costlyCalleeOf(Function &F) {
  for (CallBase *Call : realCallsIn(F))
    if (Costly.contains(directCallee(*Call)) && !Flat.whyNotInline(*Call))
      return directCallee(*Call);
  return nullptr;
}

MaybeRefusal Eliminator::whyNotTry(Function &F) {
  if (MaybeRefusal Why = Flat.whyNotTry(F))
    return Why;
  if (Function *Callee = costlyCalleeOf(F); Callee && !Flat.hasCallWithStack(F))
    return Refusal(Reason::SharedCallee, quotedName(*Callee));
  return std::nullopt;
}

void Eliminator::flattenWhereNoWorse(SmallVector<Function *> Candidates) {
  erase_if(Candidates, [&](Function *F) {
    MaybeRefusal Why = Guarded ? whyNotTry(*F) : std::nullopt;
    if (Why)
      Spared.try_emplace(F, Why);
    return Why || !Flat.hasWork(*F);
  });
  SmallVector<Function *> Affected;
  DenseMap<Function *, FunctionSet> Reach;
  for (Function *Kernel :
       Guarded ? ArrayRef(Kernels) : ArrayRef<Function *>()) {
    FunctionSet &Own = Reach[Kernel] = reachedFrom(Kernel, false);
    if (any_of(Candidates, [&](Function *F) { return Own.contains(F); }))
      Affected.push_back(Kernel);
  }

  DenseMap<Function *, std::string> Figures;
  SmallPtrSet<Function *, 16> Gaining;
  Comparison Costs;
  if (!Affected.empty())
    Costs = compareCosts(Ctx, Affected, Candidates, Budget, StillToOptimize);
  for (Function *Kernel : Affected) {
    KernelCost Before = Costs.Before.lookup(Kernel->getName());
    KernelCost After = Costs.After.lookup(Kernel->getName());
    Figures[Kernel] = After.describe() + " without calls, against " +
                      Before.describe() + " with them";
    if (After.mayBeWorseThan(Before))
      for (Function *F : Candidates)
        if (Reach[Kernel].contains(F))
          Spared.try_emplace(F, Refusal(Reason::KernelWorse,
                                        quotedName(*Kernel), Figures[Kernel]));
    if (After.isBetterThan(Before))
      Gaining.insert(Reach[Kernel].begin(), Reach[Kernel].end());
  }
  for (Function *F : Guarded ? ArrayRef(Candidates) : ArrayRef<Function *>())
    if (Function *Callee = Gaining.contains(F) ? nullptr : costlyCalleeOf(*F))
      Spared.try_emplace(F, Refusal(Reason::NoGain, quotedName(*Callee)));

  for (Function *F : Candidates) {
    if (Spared.contains(F))
      continue;
    unsigned Inlined = Flat.flatten(*F);
    Flattened.push_back(F);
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
  SmallPtrSet<Function *, 8> Reported;
  for (CallBase *Call : realCallsIn(F)) {
    Function *Callee = directCallee(*Call);
    if (!Reported.insert(Callee).second)
      continue;
    MaybeRefusal Why = Flat.whyNotInline(*Call);
    if (!Why)
      Why = Spared.lookup(&F);
    if (!Why)
      Why = Flat.whyNotFit(*Call, Size).value_or(Reason::CallerNotFlattened);
    Report.missed(*Call, Callee ? *Callee : F,
                  Callee ? "not inlined" : "keeps an indirect call", *Why);
  }
}

/// No back end can call a kernel, so its callers get an ordinary copy.
static void separateCalledKernels(ArrayRef<Function *> Kernels) {
  for (Function *Kernel : Kernels) {
    if (directCallsOf(*Kernel).empty() ||
        whyNot(Transformation::Duplicate, *Kernel))
      continue;
    Function *Copy = makeInternalCopy(*Kernel);
    Copy->setCallingConv(CallingConv::C);
    for (CallBase *Call : directCallsOf(*Kernel)) {
      Call->setCalledOperand(Copy);
      Call->setCallingConv(CallingConv::C);
    }
  }
}

/// Clang gives the body of each OpenCL kernel an external name too, for the
/// rare kernel in another file that calls it.
static bool isSpareKernelBody(const Function &F) {
  return F.getName().starts_with("__clang_ocl_kern_imp_") && F.use_empty();
}

static bool usesLocalMemory(Function *F) {
  constexpr unsigned LocalMemory = 3;
  return any_of(instructions(*F), [](Instruction &I) {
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
  for (Function &F : Ctx.M) {
    if (Guarded && !F.hasName()) // The probe finds functions by name.
      F.setName("unnamed");
    if (!F.isDeclaration() && marks::isKernel(F))
      Kernels.push_back(&F);
  }
  separateCalledKernels(Kernels);
  if (!Guarded) // A probe must flatten just as the real run does.
    Flat.limitModule();
  Ctx.invalidate();
  if (Guarded)
    findCostlyCallees();
  flattenWhereNoWorse(Kernels);

  // Then the functions that stay anyway: visible, pointed to, or not inlinable.
  SmallVector<Function *> Roots;
  for (Function &F : Ctx.M)
    if (!F.isDeclarationForLinker() && !isSpareKernelBody(F) &&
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
  if (!Ctx.hasSequel())
    for (Function *F : Flattened)
      cutLongBlocks(*F);
  // Only a kernel of this module can give such a body LDS, so it could only
  // trap.
  if (!Ctx.isPreLink())
    for (Function &F : Ctx.M)
      if (isSpareKernelBody(F) &&
          any_of(reachedFrom(&F, /*SkipTooLarge=*/false), usesLocalMemory))
        F.setLinkage(GlobalValue::InternalLinkage);
  Ctx.invalidate();
  Ctx.run(GlobalDCEPass());
}

bool eliminateCalls(const PassContext &Ctx) {
  Options Given = Options::of(Ctx.M);
  bool IsAMDGPU = compat::tripleOf(Ctx.M).isAMDGCN();
  // Naming the pass in a pipeline asks for it on any target.
  bool ByDefault = Ctx.isAlone() || (IsAMDGPU && Ctx.optimizes());
  if (Given.EliminateCalls == Mode::Off ||
      (Given.EliminateCalls == Mode::Auto && !ByDefault))
    return false;
  Eliminator(Ctx, Given.MaxInlineSize,
             /*Guarded=*/IsAMDGPU && Given.EliminateCalls == Mode::Auto,
             /*StillToOptimize=*/Ctx.At == Point::BeforeVectorizer)
      .run();
  return true;
}

} // namespace calltailor
