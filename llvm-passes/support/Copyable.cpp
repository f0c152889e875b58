#include "llvm-passes/support/Copyable.h"

#include "common/IRMarks.h"
#include "llvm-passes/support/InlineAssembly.h"
#include "llvm-passes/support/LabelTables.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

bool hasInterruptConvention(const Function &F) {
  return is_contained({CallingConv::X86_INTR, CallingConv::MSP430_INTR,
                       CallingConv::AVR_INTR, CallingConv::AVR_SIGNAL,
                       CallingConv::M68k_INTR},
                      F.getCallingConv());
}

static bool isInterruptHandler(const Function &F) {
  return hasInterruptConvention(F) || F.hasFnAttribute("interrupt") ||
         F.hasFnAttribute("signal");
}

static MaybeRefusal whyNotClone(const Function &F, bool ReplacesLabels) {
  if (F.isDeclaration())
    return Reason::NoBody;
  if (F.hasFnAttribute(Attribute::Naked))
    return Reason::Naked;
  if (F.isPresplitCoroutine())
    return Reason::Coroutine;
  if (F.hasFnAttribute(Attribute::NoDuplicate))
    return Reason::NoDuplicate;
  // The copy would jump into its original.
  if (any_of(F,
             [](const BasicBlock &Block) { return Block.hasAddressTaken(); }) &&
      !(ReplacesLabels && jumpsOnlyByTables(F)))
    return Reason::LabelAddress;
  for (const BasicBlock &Block : F) {
    for (const Instruction &I : Block) {
      const auto *Call = dyn_cast<CallBase>(&I);
      if (!Call)
        continue;
      if (MaybeRefusal Why = whyNotRepeat(*Call))
        return Refusal(Why->Why, I);
      if (Call->cannotDuplicate())
        return Refusal(Reason::CallsNoDuplicate, I);
      if (Call->getIntrinsicID() == Intrinsic::localescape)
        return Reason::FrameEscapes;
    }
  }
  return std::nullopt;
}

MaybeRefusal whyNotCopy(const Function &F) {
  return whyNotClone(F, /*ReplacesLabels=*/false);
}

static MaybeRefusal whyNotBypassSymbol(const Function &F) {
  if (F.isInterposable()) // A copy would ignore the linker's choice.
    return Reason::Interposable;
  if (F.hasFnAttribute(Attribute::HybridPatchable) ||
      F.hasFnAttribute("patchable-function") ||
      F.hasFnAttribute("loader-replaceable") ||
      F.hasFnAttribute("marked_for_windows_hot_patching"))
    return Reason::Patchable;
  if (isInterruptHandler(F))
    return Reason::InterruptHandler;
  return std::nullopt;
}

MaybeRefusal whyNotCallCopy(const Function &F) {
  MaybeRefusal Why = whyNotBypassSymbol(F);
  return Why ? Why : whyNotCopy(F);
}

static bool hasArgumentsInPlace(const Function &F) {
  return any_of(F.args(), [](const Argument &Arg) {
    return Arg.hasInAllocaAttr() || Arg.hasPreallocatedAttr();
  });
}

MaybeRefusal whyNotSpecialize(const Function &F) {
  if (F.hasFnAttribute(marks::Coroutine))
    return Reason::Coroutine;
  if (marks::isKernel(F) || marks::isStub(F))
    return Reason::Kernel;
  if (hasArgumentsInPlace(F))
    return Reason::ArgumentsInPlace;
  MaybeRefusal Why = whyNotBypassSymbol(F);
  return Why ? Why : whyNotClone(F, /*ReplacesLabels=*/true);
}

MaybeRefusal whyNotForward(const Function &F) {
  if (F.isVarArg())
    return Reason::Variadic;
  if (marks::isKernel(F))
    return Reason::Kernel;
  if (isInterruptHandler(F))
    return Reason::InterruptHandler;
  if (hasArgumentsInPlace(F))
    return Reason::ArgumentsInPlace;
  for (const Instruction &I : instructions(F))
    if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
      if (is_contained({Intrinsic::returnaddress, Intrinsic::frameaddress,
                        Intrinsic::addressofreturnaddress},
                       Call->getIntrinsicID()))
        return Refusal(Reason::InspectsFrame, I);
  return std::nullopt;
}

} // namespace calltailor
