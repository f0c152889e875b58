#include "llvm-passes/launch/HostLaunches.h"

#include "common/Limits.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/launch/HostCode.h"
#include "llvm-passes/launch/HostHelpers.h"
#include "llvm-passes/launch/PushedBlocks.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/DeadFunctions.h"
#include "llvm-passes/support/LocalCopy.h"
#include "llvm-passes/support/OwnBodies.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace calltailor {

static bool isRequired(Function &Stub) {
  return any_of(Stub.args(), [](Argument &Arg) {
    return demandOf(Arg) == Demand::Required;
  });
}

static void reportOnlyGeneral(Function &Stub, const GlobalValue &Handle,
                              const HandleUses &Uses, const Refusal &Why,
                              Host &Client) {
  Place At = Uses.EscapesAt ? Place(*Uses.EscapesAt) : Place(Stub);
  // The launches that must_specialize has let pass are in other files.
  if (Uses.EscapesAt && !Handle.hasLocalLinkage() &&
      directCallsOf(Stub).empty() && isRequired(Stub))
    SpecializeReport.warning(At, "the launches of " + quotedName(Stub) +
                                     " must be specialized, but " + Why.text());
  else
    Client.reportMissed(At, Stub, "runs only its general kernel", Why);
}

/// What this file does to the variants, beside the launches that it can judge.
static void reportLimits(Function &Stub, const HandleUses &Uses, Host &Client) {
  if (Stub.isDeclarationForLinker() && !hasWeakReferences(*Stub.getParent()))
    for (const RuntimeCall &One :
         concat<const RuntimeCall>(Uses.Settings, Uses.Launches))
      Client.reportMissed(*One.Call, Stub, "runs only its general kernel",
                          Reason::SetElsewhere);
  for (const RuntimeCall &Launch : Uses.Launches)
    if (Launch.Call->getFunction() != &Stub && isRequired(Stub))
      SpecializeReport.warning(*Launch.Call,
                               "a launch of " + quotedName(Stub) +
                                   " through an array of arguments is "
                                   "not checked for must_specialize");
  if (!Uses.Settings.empty() && !Stub.isDeclarationForLinker() &&
      !Stub.hasExactDefinition() && any_of(Stub.args(), [](Argument &Arg) {
        return isDemanded(Arg) && marks::valueList(Arg).empty();
      }))
    Client.reportMissed(*Uses.Settings.front().Call, Stub,
                        "may run its general kernel in other files",
                        Reason::SetInOneFile);
}

/// The linker may choose the stub of a file that has other variants.
static Function &ownStub(Function &Stub, const HandleUses &Uses) {
  if (Stub.hasExactDefinition())
    return Stub;
  Function &Copy = *makeLocalCopy(Stub, Stub.getName() + CopySuffix);
  for (CallBase *Call : directCallsOf(Stub))
    retarget(*Call, Copy);
  for (CallBase *Call : Uses.StubCalls) {
    IRBuilder<> Builder(Call);
    Value *Callee = Call->getCalledOperand();
    Call->setCalledOperand(Builder.CreateSelect(
        Builder.CreateICmpEQ(Callee, &Stub), &Copy, Callee));
  }
  return Copy;
}

/// HIP's headers also serve plain C++, where a kernel is declared as a
/// function.
static GlobalValue *possibleHandleOf(Function &F) {
  if (marks::isStub(F))
    return marks::handleOf(F);
  return F.isDeclaration() && hasDemand(F) ? &F : nullptr;
}

/// One call may set or launch several kernels, so all are found before any
/// changes.
static SmallVector<std::pair<Function *, HandleUses>, 0>
findKernels(Module &M) {
  for (unsigned Round = 1;; ++Round) {
    SmallVector<std::pair<Function *, HandleUses>, 0> Kernels;
    SetVector<Function *> Inexact;
    for (Function &F : M) {
      GlobalValue *Handle = possibleHandleOf(F);
      HandleUses Uses = Handle ? findUses(*Handle) : HandleUses();
      if (!marks::isStub(F) && !Uses.ReachesRuntime)
        continue;
      if (Uses.NeedsOwnBodies && !Uses.Escape)
        Inexact.set_union(Uses.Inexact);
      Kernels.emplace_back(&F, std::move(Uses));
    }
    if (Inexact.empty() || Round > limits::AddressDepth)
      return Kernels;
    redirectToLocalBodies(Inexact.getArrayRef());
    eraseUnused(Inexact.getArrayRef());
  }
}

LaunchOutcome HostLaunches::addVariants(Function &Stub, const HandleUses &Uses,
                                        DeviceImages &Images, Directory &Made) {
  StringRef Name = deviceNameOf(Uses);
  MaybeRefusal Why = Stub.isInterposable() ? Reason::Interposable
                     : Name.empty()        ? Reason::NoDeviceCode
                                           : Images.whyNone();
  if (!Why && Uses.HasLegacyStub)
    Why = Reason::LegacyLaunch;
  VariantPlan Plan = planVariants(Stub, Copies.Allowance.MaxClones);
  LaunchOutcome Decided;
  SmallVector<NamedVariant, 0> Present;
  for (const Variant &One : Plan.Variants)
    if (uint64_t Number = variantNumber(Stub, Name, One);
        !Why && Images.mayHave(Number)) {
      Present.push_back(
          {One, Number,
           variantName(Name, Number, isCUDA(*marks::handleOf(Stub)))});
      Decided.Variants.push_back(One);
    }
  Decided.Why =
      Why.value_or(Plan.IsCut ? Refusal(Reason::TooManyCopies,
                                        utostr(Copies.Allowance.MaxClones))
                              : Reason::NoVariant);
  Decided.IsSure = !Images.comesLater();
  if (any_of(Plan.Variants, [&](const Variant &One) {
        return !is_contained(Decided.Variants, One) &&
               !is_contained(Decided.Variants, Variant{One.Constants});
      }))
    Copies.Client.reportMissed(Stub, Stub,
                               Present.empty() ? "runs only its general kernel"
                                               : "lacks some kernels",
                               Decided.Why);
  if (!Present.empty())
    Made = addVariantsToHost(Stub, Uses, Present, Images);
  return Decided;
}

void HostLaunches::serve(Function &Stub, const HandleUses &Uses,
                         DeviceImages &Images) {
  GlobalValue *Handle = possibleHandleOf(Stub);
  LaunchOutcome Decided;
  if (Uses.Escape) {
    reportOnlyGeneral(Stub, *Handle, Uses, *Uses.Escape, Copies.Client);
    disableVariants(*Handle);
    Decided.Why = *Uses.Escape;
  } else if (Stub.isDeclarationForLinker() || !Handle) {
    if (marks::isStub(Stub))
      marks::setLaunches(Stub, {});
    Decided = {planVariants(Stub, Copies.Allowance.MaxClones).Variants,
               Reason::KernelElsewhere};
  }
  if (Handle && !Uses.Escape) {
    reportLimits(Stub, Uses, Copies.Client);
    Directory Variants = Directory::none(Stub.getContext());
    if (!Stub.isDeclarationForLinker())
      Decided = addVariants(Stub, Uses, Images, Variants);
    else if (Uses.ReachesRuntime)
      Variants = foreignDirectoryOf(*Handle);
    bool MayPick = !Variants.Picker->isNullValue();
    for (const RuntimeCall &Setting : Uses.Settings)
      if (MayPick || !Handle->hasLocalLinkage())
        passOn(Setting, *Handle, Variants);
    for (const RuntimeCall &Launch : Uses.Launches)
      if (MayPick)
        wrapLaunch(Launch, *Handle, Variants);
  }
  if (marks::isStub(Stub))
    ByStub[Stub.getName()] = std::move(Decided);
}

void HostLaunches::copyStub(Function &Stub, const HandleUses &Uses) {
  LaunchOutcome Decided = ByStub.lookup(Stub.getName());
  if (Stub.isDeclarationForLinker() || Decided.Variants.empty())
    return;
  for (const RuntimeCall &Launch : Uses.Launches)
    if (Launch.Call->getFunction() == &Stub &&
        any_of(Decided.Variants, std::mem_fn(&Variant::Threads)))
      for (auto [Copy, Threads] : copyStubForBlocks(Stub, Launch))
        (ByStub[Copy->getName()] = Decided).Threads = Threads;
  ByStub[ownStub(Stub, Uses).getName()] = Decided;
}

void HostLaunches::rewrite(Module &M) {
  SmallVector<std::pair<Function *, HandleUses>, 0> Kernels = findKernels(M);
  if (Kernels.empty())
    return;
  DeviceImages Images(M);
  for (auto &[Stub, Uses] : Kernels)
    serve(*Stub, Uses, Images);
  for (auto &[Stub, Uses] : Kernels)
    copyStub(*Stub, Uses);
}

void HostLaunches::report(Module &M) {
  if (ByStub.empty())
    return;
  for (Function &Caller : M) {
    std::optional<KnownMemory> Memory;
    for (CallBase *Call : realCallsIn(Caller)) {
      Function *Stub = directCallee(*Call);
      auto Found = Stub ? ByStub.find(Stub->getName()) : ByStub.end();
      if (Found == ByStub.end() || Caller.isDeclarationForLinker() ||
          !callMatches(*Call, *Stub))
        continue;
      if (!Memory)
        Memory.emplace(Caller, ConstantFolder(Caller, Copies.Client));
      reportLaunch(*Call, Found->second, *Memory, Copies);
    }
  }
  for (Function &Stub : make_filter_range(M, marks::isStub)) {
    for_each(Stub.args(), dropDemand);
    Stub.removeFnAttr(marks::Unplaced);
    for (StringRef Mark : {marks::Handle, marks::Launches, marks::ValueLists})
      Stub.setMetadata(Mark, nullptr);
    // Inlined, the body of an extern template would launch the general kernel.
    if (Stub.hasAvailableExternallyLinkage())
      Stub.deleteBody();
  }
}

} // namespace calltailor
