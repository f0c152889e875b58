#include "llvm-passes/specialize/Verdicts.h"

#include "common/IRMarks.h"
#include "llvm-passes/evaluate/OutlineHandlers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace calltailor {

Verdict verdictOf(const Specialization &Copy) {
  Verdict All;
  SmallSetVector<const Specialization *, 8> Reached;
  Reached.insert(&Copy);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    Verdict Own = Reached[Next]->Outcome;
    // A handler does not move the cursor, so its loops are about other data.
    if (isHandler(*Reached[Next]->Set->Original))
      Own.Stop.reset();
    All.add(Own);
    Reached.insert(Reached[Next]->Callees.begin(),
                   Reached[Next]->Callees.end());
  }
  return All;
}

/// Without line tables there is no name for it.
static std::string placeText(const DebugLoc &Where) {
  return Where && Where.getLine() > 0
             ? (sys::path::filename(Where->getFilename()) + ":" +
                Twine(Where.getLine()))
                   .str()
             : "a place that -g would name";
}

static Refusal withoutPlace(Refusal Why) {
  Why.Where = {};
  return Why;
}

VerdictText describe(const Verdict &Found) {
  if (Found.Stop && Found.isEvaluated())
    return {"is evaluated in part",
            "up to " + placeText(Found.Stop->Where) + ", where " +
                withoutPlace(*Found.Stop).text(),
            Remark::Kind::Missed};
  if (Found.Stop)
    return {"keeps a loop over constant data",
            "it is only copied, because " + Found.Stop->text(),
            Remark::Kind::Missed};
  if (!Found.isEvaluated())
    return {"specialized",
            Found.HandedOn
                ? "it is only copied, because " + Found.HandedOn->text()
                : "",
            Remark::Kind::Done};
  std::string Detail = utostr(Found.Iterations) + " iterations became " +
                       utostr(Found.Size) + " instructions";
  if (Found.ResumePoints > 0)
    Detail += "; its cursor is read back at " + placeText(Found.ResumedAt) +
              ", and the general loop takes over unless that is " +
              (Found.ResumePoints == 1
                   ? "as expected"
                   : "one of " + utostr(Found.ResumePoints) + " places");
  return {"has a loop evaluated", Detail, Remark::Kind::Done};
}

static std::string valuesOf(const Specialization &Copy) {
  Function &Original = *Copy.Set->Original;
  SmallVector<std::string> Values;
  for (const ArgumentFact &Fact : Copy.Known.facts()) {
    std::string Name = marks::parameterName(*Original.getArg(Fact.ArgNo));
    if (Fact.Is == ArgumentFact::Kind::Value)
      Values.push_back(Name + " = " +
                       describe(*Fact.C, Original.getDataLayout()));
    else if (Fact.Is == ArgumentFact::Kind::Uniform)
      Values.push_back(Name + " is the same in all threads");
    else
      Values.push_back(Name + (Fact.Is == ArgumentFact::Kind::Unlisted
                                   ? " not listed"
                                   : " = {...}"));
  }
  return join(Values, ", ");
}

/// Calls without a line cannot be told apart, so each is new.
bool Verdicts::isNew(const DiagnosticLocation &At, const Twine &Text) {
  return !At.isValid() ||
         Said.insert((At.getAbsolutePath() + ":" + Twine(At.getLine()) + ":" +
                      Twine(At.getColumn()) + " " + Text)
                         .str())
             .second;
}

void Verdicts::note(const Place &At, const Specialization *Caller,
                    const Specialization &Copy, Host &Client, bool Continues) {
  Function &Original = *Copy.Set->Original;
  if (!Client.wantsRemarks(Original))
    return;
  // A call that only hands constants on is part of its caller's verdict.
  if (!marks::hasMarkedParameter(Original) && !Continues)
    return Client.report(
        {At, Original, "specialized", valuesOf(Copy), Remark::Kind::Analysis});
  bool IsRepeated = Caller && Caller->isCopy() && Caller->Tested.empty();
  if (IsRepeated)
    Client.report(
        {At, Original, "specialized", valuesOf(Copy), Remark::Kind::Analysis});
  Calls.push_back({const_cast<Function *>(At.Within), At.Location, &Copy,
                   IsRepeated, &Original, valuesOf(Copy)});
}

void Verdicts::report(Module &M, Host &Client) {
  // A remark needs a function, and the caller may have been inlined since.
  auto Any = find_if(M, [](Function &F) { return !F.isDeclaration(); });

  for (const Call &One : std::exchange(Calls, {})) {
    Verdict Found = verdictOf(*One.Copy);
    VerdictText Text = describe(Found);
    std::string Detail =
        One.Values + (Text.Detail.empty() ? "" : "; ") + Text.Detail;
    auto *Caller = dyn_cast_or_null<Function>(One.Caller);
    Place At(Caller && !Caller->isDeclaration() ? *Caller : *Any, DebugLoc());
    At.Location = One.Location;
    if (!One.Original ||
        !isNew(One.Location, Text.Outcome + (One.IsRepeated ? "" : Detail)))
      continue;
    auto &Subject = cast<Function>(*One.Original);
    Client.report({At, Subject, Text.Outcome, Detail, Text.Is});
    // The place to edit gets a remark too, one for all calls.
    if (Found.Stop && Found.Stop->Where &&
        is_contained({Reason::CursorLost, Reason::CursorFromCall,
                      Reason::CursorFromMemory},
                     Found.Stop->Why) &&
        isNew(Found.Stop->Where, "lost"))
      Client.reportMissed({*At.Within, Found.Stop->Where}, Subject,
                          "goes on in its general loop from here",
                          withoutPlace(*Found.Stop));
  }
}

void Verdicts::pruned(CallBase &Call, Function &Callee, Host &Client) {
  if (Client.wantsRemarks(Callee) && isNew(Call.getDebugLoc(), "pruned"))
    Client.report(
        {Call, Callee, "is made smaller",
         "its calls share one body, without the code that none of them runs",
         Remark::Kind::Done});
}

void Verdicts::leftAlone(CallBase &Call, Function &Callee, const Refusal &Why,
                         Host &Client) {
  // The general body and its copies may each see another origin of a value.
  bool IsUnknown =
      is_contained({Reason::NotConstant, Reason::NotConstantInGeneralBody,
                    Reason::NotConstantFromUnmarked},
                   Why.Why);
  std::string Text = Why.text();
  StringRef Gist = IsUnknown ? StringRef(Text).split(" is not a").first : Text;
  if (Client.wantsRemarks(Callee) && isNew(Call.getDebugLoc(), Gist))
    Client.reportMissed(Call, Callee, "not specialized", Why);
}

} // namespace calltailor
