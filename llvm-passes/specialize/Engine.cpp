#include "llvm-passes/specialize/Engine.h"

#include "common/Compat.h"
#include "llvm-passes/specialize/FoldCopy.h"
#include "llvm-passes/specialize/Instantiate.h"
#include "llvm-passes/support/CheckedAccesses.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/OwnBodies.h"
#include "llvm-passes/support/StackFrame.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace calltailor {

Specialization &Engine::identify(Function &F) {
  if (Specialization *Found = Table.lookUp(F))
    return *Found;
  Specialization &New = Table.addOriginal(
      F, F.isDeclaration() ? Client.whyNoBody()
                           : whyNot(Transformation::Specialize, F));
  Allowance.open(*New.Set);
  return New;
}

/// The body to copy for \p Known.
Function &Engine::preparedFor(Function &Source, const Key &Known) {
  SmallVector<unsigned> Positions;
  SmallVector<Constant *> Sample;
  for (const ArgumentFact &Fact : Known.facts())
    if (Fact.C &&
        (Fact.Is != ArgumentFact::Kind::Value || pointsToData(*Fact.C))) {
      Positions.push_back(Fact.ArgNo);
      Sample.push_back(Fact.C);
    }
  if (Positions.empty() || Client.level() == OptimizationLevel::O0 ||
      Source.hasOptNone())
    return Source;
  // Otherwise the copy would hold a way through the data for each alignment.
  Align Tested = Evaluation.Prepared.prepare(Source, Positions, Sample);
  for (Constant *Data : Sample)
    if (Tested > 1 && pointsToData(*Data) && !Client.readsProgramMemory())
      tryEnforceAlignment(getUnderlyingObject(Data), Tested,
                          Source.getDataLayout());
  return Evaluation.Prepared.bodyOf(Source);
}

Engine::Result Engine::specialize(Function &F, Key Known,
                                  const Specialization *Requester,
                                  Purpose For) {
  assert(!Known.facts().empty() && "nothing to specialize for");
  CopySet &Set = *identify(F).Set;
  // The test of a list may use copies of a function whose calls may not.
  if (Set.Refused &&
      (For == Purpose::Call || whyNot(Transformation::Duplicate, *Set.Source)))
    return {nullptr, false, Set.Refused};
  // musttail needs matching prototypes. Clang has placed variable arguments
  // for the registers that the fixed ones leave, and va_arg expects them there.
  Known.KeepsSignature |=
      Set.HasMustTail || (Set.Original->isVarArg() && !Known.VariableTypes);
  if (auto Found = Set.Copies.find(Known);
      Found != Set.Copies.end() && Found->second->Body)
    return {Found->second};
  if (MaybeRefusal Why = Allowance.admit(Set, Requester, For))
    return {nullptr, false, Why};
  if (!Client.allowsCopyOf(*Set.Source))
    return {nullptr, false,
            Refusal(Reason::ModuleBudget, utostr(Set.Copies.size()))};

  CopyNames::Name Name = Names.nameOf(*Set.Original, Known);
  // Of an earlier run's copies, only a shared one is sure to suit new callers.
  Function *Earlier = F.getParent()->getFunction(Name.Text);
  if (Name.IsShared && Earlier && Earlier->hasLinkOnceODRLinkage())
    return {&Table.addCopy(Set, Known, *Earlier, Requester)};

  TimeTraceScope Time("calltailor: make a copy", Name.Text);
  Function &Body = instantiate(preparedFor(*Set.Source, Known), Known,
                               Name.Text, ConstantFolder(*Set.Source, Client));
  if (Name.IsShared && !Earlier)
    share(Body);
  // Unmarked helpers were inlined before the copy existed, and with them went
  // the bonus that AMDGPU gives for their private arguments, as a template
  // keeps it.
  if (compat::tripleOf(*F.getParent()).isAMDGPU())
    Body.addFnAttr(Attribute::InlineHint);
  Specialization &Copy = Table.addCopy(Set, Known, Body, Requester);
  simplify(Copy);
  removeGuards(Body);
  Client.invalidate(Body);
  Allowance.charge(Copy, For);
  return {&Copy, /*IsNew=*/true};
}

SmallVector<Function *> Engine::secureFacts(Module &M) {
  // A call that was summarized may have moved to another copy since.
  SmallPtrSet<const CopySet *, 8> Summarized;
  for (Specialization &One : Table.all())
    if (One.Body && requiresOwnBody(One.function()))
      Summarized.insert(One.Set);
  for (Specialization &One : Table.all())
    if (One.Body && Summarized.contains(One.Set))
      requireOwnBody(One.function());
  return giveRequiredBodies(M);
}

static SetVector<Value *> constantDataIn(Function &F) {
  SetVector<Value *> Found;
  for (Instruction &I : instructions(F))
    for (Value *Operand : I.operands())
      if (auto *Global =
              isa<Constant>(Operand)
                  ? dyn_cast<GlobalVariable>(getUnderlyingObject(Operand))
                  : nullptr;
          Global && constantContentsOf(*Global))
        Found.insert(Global);
  return Found;
}

static SmallVector<WeakVH, 0> dataBroughtInto(const Specialization &Copy) {
  SetVector<Value *> Data = constantDataIn(Copy.function());
  if (!Data.empty())
    Data.set_subtract(constantDataIn(*Copy.Set->Source));
  for (const ArgumentFact &Fact : Copy.Known.facts())
    if (Fact.Is == ArgumentFact::Kind::Value &&
        isa<GlobalVariable>(getUnderlyingObject(Fact.C)))
      Data.insert(getUnderlyingObject(Fact.C));
  return {Data.begin(), Data.end()};
}

void Engine::simplify(Specialization &Copy) {
  Function &F = Copy.function();
  ArgumentContents Contents = Copy.argumentContents();
  hideArrayLengths(F);
  if (Client.level() == OptimizationLevel::O0 || F.hasOptNone()) {
    foldUnoptimized(F, Contents, ConstantFolder(F, Client));
    revealSmallArrayLengths(F);
    return;
  }
  ConstantFolder(F, Client).splitMultiplyAdds(F);
  hideCheckedAddresses(F);
  Client.simplify(F, Simplification::Propagate);
  for (Argument &Arg : F.args())
    if (PointeeFacts Facts = Contents.lookup(&Arg);
        Facts.Bytes && Facts.Holds == Lasting::Throughout)
      foldLoadsThrough(Arg, Facts, ConstantFolder(F, Client));
  if (revealSmallArrayLengths(F))
    Client.simplify(F, Simplification::Propagate);
  Copy.Data = dataBroughtInto(Copy);
  // InstCombine may hide that a loop reads constant data, or may reveal it.
  if (evaluate(Copy, /*IsFirst=*/true))
    return;
  Client.simplify(F, Simplification::Fold);
  evaluate(Copy, /*IsFirst=*/true);
}

bool Engine::evaluate(Specialization &Copy, bool IsFirst) {
  Premises Given{Copy.argumentContents(), {}, IsFirst};
  for (Value *Data : Copy.Data)
    Given.Data.insert(Data);
  return Evaluation.evaluate(Copy.function(), Given, Copy.Outcome);
}

} // namespace calltailor
