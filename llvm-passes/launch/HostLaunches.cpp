#include "llvm-passes/launch/HostLaunches.h"

#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/launch/HostCode.h"
#include "llvm-passes/specialize/Explain.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/LocalCopy.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace calltailor {

/// Why no launch in the whole program may pick a variant.
static MaybeRefusal whyOnlyGeneral(Function &Stub, HandleUses &Uses) {
  if (Uses.Escape || !Stub.isDeclarationForLinker() || Uses.Settings.empty())
    return Uses.Escape;
  Uses.EscapesAt = Uses.Settings.front();
  return Reason::SetElsewhere;
}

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

/// The linker may choose the stub of a file that has other variants.
static Function &ownStub(Function &Stub) {
  if (Stub.hasExactDefinition())
    return Stub;
  Function &Copy = *makeLocalCopy(Stub, Stub.getName() + CopySuffix);
  for (CallBase *Call : directCallsOf(Stub))
    retarget(*Call, Copy);
  return Copy;
}

/// HIP's headers also serve plain C++, where a kernel is declared as a
/// function.
static void disableUntypedKernels(Module &M, Host &Client) {
  SmallVector<Function *> Declared;
  for (Function &F : M)
    if (F.isDeclaration() && hasDemand(F) && !marks::isStub(F))
      Declared.push_back(&F);
  for (Function *F : Declared) {
    HandleUses Uses = findUses(*F);
    if (MaybeRefusal Why =
            Uses.ReachesRuntime ? whyOnlyGeneral(*F, Uses) : std::nullopt) {
      reportOnlyGeneral(*F, *F, Uses, *Why, Client);
      disableVariants(*F);
    }
  }
}

/// What this file does to the variants, beside the launches that it can judge.
static void reportLimits(Function &Stub, const HandleUses &Uses, Host &Client) {
  for (CallBase *Launch : make_first_range(Uses.Launches))
    if (Launch->getFunction() != &Stub && isRequired(Stub))
      SpecializeReport.warning(*Launch, "a launch of " + quotedName(Stub) +
                                            " through an array of arguments is "
                                            "not checked for must_specialize");
  if (!Uses.Settings.empty() && !Stub.hasExactDefinition() &&
      any_of(Stub.args(), [](Argument &Arg) {
        return isDemanded(Arg) && marks::valueList(Arg).empty();
      }))
    Client.reportMissed(*Uses.Settings.front(), Stub,
                        "may run its general kernel in other files",
                        Reason::SetInOneFile);
}

void HostLaunches::rewrite(Module &M) {
  disableUntypedKernels(M, Copies.Client);
  // One call may set or launch several kernels, so all are found before any
  // changes.
  SmallVector<std::pair<Function *, HandleUses>, 0> Stubs;
  for (Function &Stub : make_filter_range(M, marks::isStub)) {
    GlobalValue *Handle = marks::handleOf(Stub);
    Stubs.emplace_back(&Stub, Handle ? findUses(*Handle) : HandleUses());
  }
  if (Stubs.empty())
    return;
  DeviceImages Images(M);

  SmallVector<Function *> Picking;
  for (auto &[Stub, Uses] : Stubs) {
    GlobalValue *Handle = marks::handleOf(*Stub);
    Outcome &Decided = ByStub[Stub->getName()];

    if (MaybeRefusal Why = whyOnlyGeneral(*Stub, Uses)) {
      reportOnlyGeneral(*Stub, *Handle, Uses, *Why, Copies.Client);
      disableVariants(*Handle);
      Decided.Why = *Why;
      continue;
    }
    reportLimits(*Stub, Uses, Copies.Client);
    if (Stub->isDeclarationForLinker() || !Handle) {
      marks::setLaunches(*Stub, {});
      Decided = {planVariants(*Stub, Copies.Allowance.MaxClones).Variants,
                 Reason::KernelElsewhere};
      continue;
    }
    StringRef Name = deviceNameOf(Uses);
    MaybeRefusal Why = Stub->isInterposable() ? Reason::Interposable
                       : Name.empty()         ? Reason::NoDeviceCode
                                              : Images.whyNone();
    if (!Why && Uses.HasLegacyStub)
      Why = Reason::LegacyLaunch;
    VariantPlan Plan = planVariants(*Stub, Copies.Allowance.MaxClones);
    SmallVector<NamedVariant, 0> Present;
    for (const Variant &One : Plan.Variants)
      if (uint64_t Number = variantNumber(*Stub, Name, One);
          !Why && Images.mayHave(Number)) {
        Present.push_back(
            {One, Number, variantName(Name, Number, isCUDA(*Handle))});
        Decided.Variants.push_back(One);
      }
    Decided.Why =
        Why.value_or(Plan.IsCut ? Refusal(Reason::TooManyCopies,
                                          utostr(Copies.Allowance.MaxClones))
                                : Reason::NoVariant);
    Decided.IsSure = !Images.comesLater();
    if (Present.size() < Plan.Variants.size())
      Copies.Client.reportMissed(*Stub, *Stub,
                                 Present.empty()
                                     ? "runs only its general kernel"
                                     : "lacks some kernels",
                                 Decided.Why);
    addVariantsToHost(*Stub, Uses, Present, Images);
    if (!Present.empty())
      Picking.push_back(Stub);
  }
  for (Function *Stub : Picking)
    ByStub.try_emplace(ownStub(*Stub).getName(),
                       Outcome(ByStub[Stub->getName()]));
}

void HostLaunches::reportLaunch(CallBase &Call, const Outcome &Decided,
                                KnownMemory &Memory) {
  Function &Stub = *directCallee(Call);
  SmallVector<Constant *> Given;
  for (Argument &Formal : Stub.args())
    Given.push_back(isDemanded(Formal) ? Memory.constantOf(*Call.getArgOperand(
                                             Formal.getArgNo()))
                                       : nullptr);
  auto Fits = [&](const std::pair<unsigned, Constant *> &Fact) {
    return Given[Fact.first] == Fact.second;
  };
  const Variant *Best = find_if(
      Decided.Variants, [&](const Variant &One) { return all_of(One, Fits); });
  Variant Picked = Best == Decided.Variants.end() ? Variant() : *Best;

  SmallVector<std::string> Values;
  for (auto [ArgNo, Value] : Picked)
    Values.push_back(marks::parameterName(*Stub.getArg(ArgNo)) + " = " +
                     describe(*Value, Stub.getDataLayout()));
  if (!Values.empty())
    Copies.Client.report(
        {Call, Stub,
         Decided.IsSure
             ? "launched specialized"
             : "launched specialized, if the linked program has that kernel",
         join(Values, ", "), Remark::Kind::Done});

  for (Argument &Formal : Stub.args()) {
    unsigned ArgNo = Formal.getArgNo();
    if (!isDemanded(Formal) || is_contained(make_first_range(Picked), ArgNo))
      continue;
    Value &Actual = *Call.getArgOperand(ArgNo);
    Refusal Why = Given[ArgNo] ? Decided.Why : whyNotConstant(Actual, Formal);
    SmallVector<Constant *> Listed = marks::valueList(Formal);
    if (demandOf(Formal) == Demand::Required)
      Reporter::error(Call,
                      marks::describeParameter(Formal) + " of " +
                          quotedName(Stub) + " must be specialized, but " +
                          Why.text(),
                      /*InCompiler=*/true);
    else if (Given[ArgNo] ? !is_contained(Listed, Given[ArgNo])
                          : Listed.empty() &&
                                !isInUnusedGeneralBody(Call, Actual, Copies))
      Copies.Client.reportMissed(Call, Stub, "not specialized", Why);
  }
  if (Stub.hasFnAttribute(marks::Unplaced) && Stub.hasFnAttribute(marks::Must))
    Reporter::error(Call,
                    "a parameter of " + quotedName(Stub) +
                        " must be specialized, but " + Decided.Why.text(),
                    /*InCompiler=*/true);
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
      reportLaunch(*Call, Found->second, *Memory);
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
