#include "llvm-passes/support/Copyable.h"

#include "common/IRMarks.h"
#include "llvm-passes/support/InlineAssembly.h"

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

std::optional<StringRef> whyNotCopy(const Function &F) {
  if (F.isDeclaration())
    return "its body is not in this module; define it in a header or use LTO";
  if (F.hasFnAttribute(Attribute::Naked))
    return "it is naked, so its assembly expects the original arguments";
  if (F.isPresplitCoroutine())
    return "it is a coroutine";
  if (F.hasFnAttribute(Attribute::NoDuplicate))
    return "it is noduplicate";
  for (const BasicBlock &Block : F) {
    if (Block.hasAddressTaken()) // The copy would jump into its original.
      return "it takes the address of a label";
    for (const Instruction &I : Block) {
      const auto *Call = dyn_cast<CallBase>(&I);
      if (!Call)
        continue;
      if (std::optional<StringRef> Reason = whyNotRepeat(*Call))
        return Reason;
      if (Call->cannotDuplicate())
        return "it calls a noduplicate function";
      if (Call->getIntrinsicID() == Intrinsic::localescape)
        return "an exception handler refers to its frame";
    }
  }
  return std::nullopt;
}

std::optional<StringRef> whyNotCallCopy(const Function &F) {
  if (F.isInterposable()) // A copy would ignore the linker's choice.
    return "the linker may replace its definition";
  if (F.hasFnAttribute(Attribute::HybridPatchable) ||
      F.hasFnAttribute("patchable-function") ||
      F.hasFnAttribute("loader-replaceable") ||
      F.hasFnAttribute("marked_for_windows_hot_patching"))
    return "it may be patched at run time";
  if (isInterruptHandler(F))
    return "it is an interrupt handler";
  return whyNotCopy(F);
}

std::optional<StringRef> whyNotForward(const Function &F) {
  if (F.isVarArg())
    return "variable arguments cannot be handed on";
  if (marks::isKernel(F))
    return "it is a kernel";
  if (isInterruptHandler(F))
    return "it is an interrupt handler";
  for (const Argument &Arg : F.args())
    if (Arg.hasInAllocaAttr() || Arg.hasPreallocatedAttr())
      return "its arguments are built in place on the stack";
  for (const Instruction &I : instructions(F))
    if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
      if (is_contained({Intrinsic::returnaddress, Intrinsic::frameaddress,
                        Intrinsic::addressofreturnaddress},
                       Call->getIntrinsicID()))
        return "it inspects its own frame";
  return std::nullopt;
}

} // namespace calltailor
