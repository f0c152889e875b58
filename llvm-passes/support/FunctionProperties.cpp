#include "llvm-passes/support/FunctionProperties.h"

#include "common/IRMarks.h"
#include "llvm-passes/support/InlineAssembly.h"
#include "llvm-passes/support/KnownConstructs.h"
#include "llvm-passes/support/LabelTables.h"

#include "llvm/Analysis/CFG.h"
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

bool hasCycle(const Function &F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  return !BackEdges.empty();
}

bool checksAccesses(const Function &F) {
  return F.hasFnAttribute(Attribute::SanitizeAddress) ||
         F.hasFnAttribute(Attribute::SanitizeHWAddress) ||
         F.hasFnAttribute(Attribute::SanitizeMemTag) ||
         F.hasFnAttribute(Attribute::SanitizeMemory);
}

bool returnsTwice(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && (Call->hasFnAttr(Attribute::ReturnsTwice) ||
                  (isa<IntrinsicInst>(I) &&
                   controlEffectOf(*Call->getCalledFunction()) ==
                       ControlEffect::ReturnsTwice));
}

static bool isInstrumented(const Function &F) {
  return F.hasFnAttribute(Attribute::SafeStack) ||
         F.hasFnAttribute(Attribute::ShadowCallStack) ||
         any_of(F.getAttributes().getFnAttrs(), [](Attribute One) {
           return One.isEnumAttribute() &&
                  Attribute::getNameFromAttrKind(One.getKindAsEnum())
                      .starts_with("sanitize_");
         });
}

void FunctionProperties::add(Property Which, Refusal Why) {
  if (!has(Which))
    Found[index(Which)] = std::move(Why);
}

void FunctionProperties::readHeading(const Function &F) {
  auto AddIf = [&](bool Holds, Property Which, Reason Why) {
    if (Holds)
      add(Which, Why);
  };
  auto HasAny = [&](std::initializer_list<StringRef> Names) {
    return any_of(Names, [&](StringRef One) { return F.hasFnAttribute(One); });
  };
  auto TakesAny = [&](Attribute::AttrKind Kind) {
    return F.getAttributes().hasAttrSomewhere(Kind);
  };
  AddIf(F.isPresplitCoroutine(), Property::Suspends, Reason::Coroutine);
  AddIf(HasAny({marks::Coroutine}), Property::StartsCoroutine,
        Reason::Coroutine);
  AddIf(marks::isKernel(F), Property::Kernel, Reason::Kernel);
  AddIf(marks::isStub(F), Property::Stub, Reason::Kernel);
  AddIf(TakesAny(Attribute::InAlloca) || TakesAny(Attribute::Preallocated),
        Property::ArgumentsInPlace, Reason::ArgumentsInPlace);
  AddIf(F.isInterposable(), Property::Interposable, Reason::Interposable);
  AddIf(F.hasFnAttribute(Attribute::HybridPatchable) ||
            HasAny({"patchable-function", "loader-replaceable",
                    "marked_for_windows_hot_patching"}),
        Property::Patchable, Reason::Patchable);
  AddIf(hasInterruptConvention(F) || HasAny({"interrupt", "signal"}),
        Property::InterruptHandler, Reason::InterruptHandler);
  AddIf(F.isDeclaration(), Property::NoBody, Reason::NoBody);
  AddIf(F.hasFnAttribute(Attribute::Naked), Property::Naked, Reason::Naked);
  AddIf(F.hasFnAttribute(Attribute::NoDuplicate), Property::NoDuplicate,
        Reason::NoDuplicate);
  AddIf(F.isVarArg(), Property::Variadic, Reason::Variadic);
  AddIf(F.hasFnAttribute(Attribute::ReturnsTwice), Property::ReturnsTwice,
        Reason::ReturnsTwice);
  AddIf(TakesAny(Attribute::SwiftError), Property::SwiftError,
        Reason::ArgumentsInPlace);
  AddIf(F.hasOptNone(), Property::Unoptimized, Reason::NoInline);
  AddIf(!marks::isExact(F), Property::Inexact, Reason::Interposable);
  AddIf(TakesAny(Attribute::ByVal), Property::ByValueArguments,
        Reason::ArgumentsInPlace);
  AddIf(checksAccesses(F), Property::ChecksAccesses, Reason::Sanitized);
  AddIf(isInstrumented(F), Property::Instrumented, Reason::Sanitized);
  if (std::optional<std::string> Name = unknownAttributeOf(F))
    add(Property::UnknownConstruct, {Reason::UnknownConstruct, *Name});
}

void FunctionProperties::readCall(const CallBase &Call) {
  if (MaybeRefusal Why = whyNotRepeat(Call))
    add(Property::NoDuplicate, {Why->Why, Call});
  else if (Call.cannotDuplicate())
    add(Property::NoDuplicate, {Reason::CallsNoDuplicate, Call});
  if (Call.hasFnAttr(Attribute::ReturnsTwice))
    add(Property::ReturnsTwice, {Reason::ReturnsTwice, Call});
  if (Call.isMustTailCall())
    add(Property::MustTailCalls, {Reason::NoTailCall, Call});
  if (std::optional<std::string> Name = unknownBundleOf(Call))
    add(Property::UnknownConstruct, {Reason::UnknownConstruct, *Name});
}

void FunctionProperties::readIntrinsic(const CallBase &Call,
                                       const Function &Callee) {
  switch (controlEffectOf(Callee)) {
  case ControlEffect::None:
    return;
  case ControlEffect::InspectsFrame:
    return add(Property::InspectsFrame, {Reason::InspectsFrame, Call});
  case ControlEffect::SharesFrame:
    return add(Property::FrameEscapes, Reason::FrameEscapes);
  case ControlEffect::ReturnsTwice:
    return add(Property::ReturnsTwice, {Reason::ReturnsTwice, Call});
  case ControlEffect::Unknown:
    return add(Property::UnknownConstruct,
               {Reason::UnknownConstruct, Callee.getName().str()});
  }
}

FunctionProperties::FunctionProperties(const Function &F) {
  readHeading(F);
  SmallPtrSet<const Function *, 8> Intrinsics;
  for (const Instruction &I : instructions(F)) {
    const auto *Call = dyn_cast<CallBase>(&I);
    if (!Call)
      continue;
    readCall(*Call);
    if (const Function *Callee = Call->getCalledFunction();
        Callee && Callee->isIntrinsic() && Intrinsics.insert(Callee).second)
      readIntrinsic(*Call, *Callee);
  }
  if (any_of(F, std::mem_fn(&BasicBlock::hasAddressTaken)))
    add(jumpsOnlyByTables(F) ? Property::JumpsByTables : Property::KeepsLabels,
        Reason::LabelAddress);
}

} // namespace calltailor
