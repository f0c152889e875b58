#include "llvm-passes/pipeline/ForcedInlining.h"

#include "common/Compat.h"
#include "common/Limits.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/pipeline/Protection.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/DeadFunctions.h"
#include "llvm-passes/support/Gate.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace calltailor {
namespace {

/// The functions in which less inlining or unrolling could keep a constant from
/// a must_specialize parameter: the callers of such a call, and all that they
/// call.
SetVector<Function *> whereMustIsOpen(Module &M) {
  SetVector<Function *> Found;
  for (Function &F : M)
    for (Argument &Formal : F.args()) {
      if (demandOf(Formal) != Demand::Required)
        continue;
      if (any_of(F.uses(), [](Use &U) {
            auto *Call = dyn_cast<CallBase>(U.getUser());
            return Call ? !Call->isCallee(&U) : !isKeepAliveUse(*U.getUser());
          }))
        return {pointer_iterator(M.begin()), pointer_iterator(M.end())};
      for (CallBase *Call : directCallsOf(F))
        if (callMatches(*Call, F) &&
            !isa<Constant>(Call->getArgOperand(Formal.getArgNo())))
          Found.insert(Call->getFunction());
    }
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (CallBase *Call : directCallsOf(*Found[Next]))
      Found.insert(Call->getFunction());
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (CallBase *Call : realCallsIn(*Found[Next]))
      if (Function *Callee = directCallee(*Call))
        Found.insert(Callee);
  return Found;
}

class ForcedSizes {
public:
  explicit ForcedSizes(Module &M) : Exempt(whereMustIsOpen(M)) {}

  /// The calls of \p F that will each add much code to their caller.
  SmallVector<CallBase *> largeCallsOf(Function &F) {
    SmallVector<CallBase *> Calls = directCallsOf(F);
    erase_if(Calls, [&](CallBase *Call) {
      return !isForced(*Call) || sizeOf(F) < limits::InlinedSize ||
             !callMatches(*Call, F) || Exempt.contains(Call->getFunction());
    });
    return Calls;
  }

  /// With all that is forced into it, up to the larger limit.
  uint64_t sizeOf(Function &F) {
    auto [Entry, IsNew] = Sizes.try_emplace(&F, 0);
    if (!IsNew)
      return Entry->second;
    uint64_t Size = F.getInstructionCount();
    for (CallBase *Call : realCallsIn(F))
      if (Size < limits::SharedForcedSize && isForced(*Call))
        Size += sizeOf(*directCallee(*Call));
    return Sizes[&F] = Size;
  }

  const SetVector<Function *> Exempt;

private:
  DenseMap<Function *, uint64_t> Sizes;
};

} // namespace

void deriveDemandsOfWrappers(Module &M) {
  ForcedSizes Sizes(M);
  SmallVector<Function *> Pending(
      make_pointer_range(make_filter_range(M, hasDemand)));
  while (!Pending.empty()) {
    Function &F = *Pending.pop_back_val();
    for (CallBase *Call : Sizes.largeCallsOf(F)) {
      Function &Wrapper = *Call->getFunction();
      if (!Wrapper.hasFnAttribute(Attribute::AlwaysInline) &&
          Wrapper.getInstructionCount() > limits::InlinedSize)
        continue;
      for (Argument &Formal : make_filter_range(F.args(), isDemanded)) {
        Argument *Source =
            sourceParameter(*Call->getArgOperand(Formal.getArgNo()));
        if (!Source || isDemanded(*Source) ||
            Wrapper.hasFnAttribute(Attribute::NoInline) ||
            whyNot(Transformation::Specialize, Wrapper))
          continue;
        deriveDemand(*Source);
        Pending.push_back(&Wrapper);
      }
    }
  }
}

/// \p Roots, and all that is forced into them.
static SetVector<Function *> withForcedCallees(ArrayRef<Function *> Roots) {
  SetVector<Function *> All(Roots.begin(), Roots.end());
  for (size_t Next = 0; Next < All.size(); ++Next)
    for (CallBase *Call : realCallsIn(*All[Next]))
      if (isForced(*Call))
        All.insert(directCallee(*Call));
  return All;
}

void protectForcedCalls(Module &M) {
  ForcedSizes Sizes(M);
  SmallVector<Function *> Forced;
  for (Function &F : make_filter_range(M, hasDemand)) {
    for (CallBase *Call : Sizes.largeCallsOf(F))
      protect(*Call, CallProtection::Single);
    if (any_of(directCallsOf(F),
               [](CallBase *Call) { return isForced(*Call); }))
      Forced.push_back(&F);
  }
  // The inliner takes any local function into its only caller, and cannot see
  // that this call will soon be several.
  SmallVector<Constant *> Helpers;
  for (Function *F : withForcedCallees(Forced))
    for (CallBase *Call : realCallsIn(*F))
      if (Function *Callee = directCallee(*Call);
          Callee && Callee->hasLocalLinkage() && !isForced(*Call) &&
          !Sizes.Exempt.contains(Callee))
        Helpers.push_back(Callee);
  keepAlive(M, Helpers, Protection::Marked);
}

/// Whether anything but speed could depend on \p F being part of \p Caller.
static bool needsInlining(Function &F, const Function &Caller) {
  if (Caller.hasSection() || compat::isGPU(*F.getParent()) ||
      !AttributeFuncs::areInlineCompatible(Caller, F) ||
      Caller.getFnAttribute("target-features") !=
          F.getFnAttribute("target-features"))
    return true;
  // A caller's constants may be all that removes a reference to a symbol that
  // does not exist, or a call with an error attribute.
  SetVector<Function *> Reached;
  Reached.insert(&F);
  auto Depends = [&](Instruction &I) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (Call && (Call->isInlineAsm() || Call->hasFnAttr("dontcall-error") ||
                 Call->hasFnAttr("dontcall-warn") || asksOptimizer(I)))
      return true;
    for (Value *Operand : I.operands()) {
      auto *Symbol = dyn_cast<GlobalValue>(Operand->stripInBoundsOffsets());
      auto *Callee = dyn_cast_or_null<Function>(Symbol);
      if (Symbol && Symbol->isDeclaration() &&
          !(Callee && Callee->isIntrinsic()))
        return true;
      if (Callee)
        Reached.insert(Callee);
    }
    return isa<AllocaInst>(I) && !cast<AllocaInst>(I).isStaticAlloca();
  };
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    if (Function &Part = *Reached[Next];
        !Part.isIntrinsic() && (whyNot(Transformation::Forward, Part) ||
                                any_of(instructions(Part), Depends)))
      return true;
  return false;
}

void shareForcedCopies(Module &M, Engine &Copies) {
  ForcedSizes Sizes(M);
  for (Specialization &Caller : Copies.Table.all()) {
    if (!Caller.Body || !Caller.isCopy() || Caller.Set->Copies.size() < 2 ||
        Caller.function().hasFnAttribute(Attribute::AlwaysInline))
      continue;
    MapVector<Function *, SmallVector<CallBase *>> ByCallee;
    for (CallBase *Call : realCallsIn(Caller.function()))
      if (isForced(*Call) &&
          !Call->getAttributes().hasFnAttr(Attribute::AlwaysInline))
        ByCallee[directCallee(*Call)].push_back(Call);
    for (auto &[Callee, Calls] : ByCallee) {
      Specialization *Copy = Copies.Table.lookUp(*Callee);
      if (Calls.size() < 2 || Sizes.Exempt.contains(Callee) || !Copy ||
          !Copy->isCopy() || Sizes.sizeOf(*Callee) < limits::SharedForcedSize ||
          needsInlining(*Callee, Caller.function()))
        continue;
      for (CallBase *Call : Calls) {
        Call->setIsNoInline();
        Copies.Client.reportMissed(*Call, *Callee, "not inlined",
                                   Reason::ForcedIntoCopies);
      }
    }
  }
}

} // namespace calltailor
