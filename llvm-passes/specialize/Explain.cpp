#include "llvm-passes/specialize/Explain.h"

#include "common/IRMarks.h"
#include "llvm-passes/specialize/Decide.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Constants.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral RaiseBudget =
    "; raise -fplugin-arg-calltailor-max-clones";

void reportSpecialized(const Place &At, const Variant &Copy) {
  Function &Original = *Copy.Of->Original;
  if (!SpecializeReport.wantsRemarks(Original))
    return;
  SmallVector<std::string> Values;
  for (const Binding &B : Copy.Bound) {
    std::string Name = marks::parameterName(*Original.getArg(B.ArgNo));
    if (B.Is == Binding::Kind::Value)
      Values.push_back(Name + " = " + describe(*B.C, Original.getDataLayout()));
    else
      Values.push_back(Name + (B.Is == Binding::Kind::Unlisted ? " not listed"
                                                               : " = {...}"));
  }
  SpecializeReport.done(At, Original, "specialized", join(Values, ", "));
}

void reportStoppedConstants(const Variant &Copy) {
  Function &Pattern = *Copy.Of->Pattern;
  if (!SpecializeReport.wantsRemarks(Pattern))
    return;
  for (Instruction &I : instructions(Pattern)) {
    auto *Call = dyn_cast<CallBase>(&I);
    Function *Callee = Call ? directCallee(*Call) : nullptr;
    if (!Callee || Callee->isDeclaration() || !callMatches(*Call, *Callee))
      continue;
    for (Argument &Formal : Callee->args()) {
      Value *Actual = Call->getArgOperand(Formal.getArgNo());
      Argument *Source = sourceParameter(*Actual);
      bool Direct = Source == Actual || isa<LoadInst, CastInst>(Actual);
      if (Source && Direct && !marks::isMarked(Formal) &&
          bindingOf(Copy.Bound, Source->getArgNo()))
        SpecializeReport.missed(
            *Call, *Callee, "not specialized",
            "the constant in " + marks::describeParameter(*Source) + " of '" +
                displayName(Pattern) + "' stops at its " +
                marks::describeParameter(Formal) + ", which is not marked");
    }
  }
}

void reportExhausted(const Family &Of) {
  SpecializeReport.warning(*Of.Original,
                           "some calls of '" + displayName(*Of.Original) +
                               "' run its general body: " + Of.Exhausted +
                               RaiseBudget);
}

/// Whether the link can still bring the body, or the caller's constant.
static bool linkMayHelp(const Stage &S, CallBase &Call, Value *Actual,
                        bool IsConstant) {
  if (marks::nextLink(S.M) == marks::NextLink::None)
    return false;
  if (IsConstant || !Actual)
    return directCallee(Call)->isDeclaration();
  Argument *Source = sourceParameter(*Actual);
  return Source && marks::isMarked(*Source);
}

static void reportCall(const Stage &S, CallBase &Call, const Variant &Callee,
                       KnownValues &Known) {
  Function &F = Callee.function();
  std::optional<StringRef> Refusal = Callee.Of->Refusal;
  if (!Refusal)
    Refusal = whyNotRedirect(Call, F);
  SmallVector<std::string> Said;
  auto Say = [&](const std::string &Reason, bool Must, const Twine &What) {
    if (Must)
      Reporter::error(Call,
                      What + " of '" + displayName(F) +
                          "' must be specialized, but " + Reason,
                      /*InCompiler=*/!S.AtLink);
    else if (!is_contained(Said, Reason))
      SpecializeReport.missed(Call, F, "not specialized", Reason);
    Said.push_back(Reason);
  };

  if (F.hasFnAttribute(marks::Unplaced) && Refusal)
    Say(Refusal->str(),
        F.hasFnAttribute(marks::Must) && !linkMayHelp(S, Call, nullptr, false),
        "a parameter");
  for (Argument &Formal : F.args()) {
    unsigned ArgNo = Formal.getArgNo();
    // The optimizer passes poison for a parameter that the body never reads.
    if (!marks::isMarked(Formal) || ArgNo >= Call.arg_size() ||
        isa<UndefValue>(Call.getArgOperand(ArgNo)))
      continue;
    Value *Actual = Call.getArgOperand(ArgNo);
    bool IsConstant =
        Refusal
            ? Known.constantOf(*Actual) != nullptr || isa<AllocaInst>(Actual)
            : bindArgument(Call, ArgNo, Formal, Known).has_value();
    std::string Reason = whyNotConstant(Call, ArgNo);
    if (Refusal)
      Reason = Refusal->str();
    else if (IsConstant && !Callee.Of->Exhausted.empty())
      Reason = Callee.Of->Exhausted + RaiseBudget.str();
    else if (IsConstant)
      Reason = "its constant appeared only after the last round of inlining";
    Say(Reason,
        marks::has(Formal, marks::Must) &&
            !linkMayHelp(S, Call, Actual, IsConstant),
        marks::describeParameter(Formal));
  }
}

void reportCallsLeft(const Stage &S, CopyTable &Table) {
  for (Function &Caller : S.M) {
    if (Caller.isDeclarationForLinker()) // Its body is never emitted.
      continue;
    std::optional<KnownValues> Known;
    for (Instruction &I : instructions(Caller)) {
      auto *Call = dyn_cast<CallBase>(&I);
      Function *Callee = Call ? directCallee(*Call) : nullptr;
      if (!Callee || !marks::hasMarkedParameter(*Callee))
        continue;
      if (!Known)
        Known.emplace(Caller, S.folderFor(Caller));
      reportCall(S, *Call, *Table.variantOf(*Callee), *Known);
    }
  }
}

} // namespace calltailor
