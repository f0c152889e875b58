#include "suggest/Choose.h"

#include "suggest/Hints.h"
#include "suggest/Propose.h"

using namespace llvm;

namespace calltailor {

/// The most of a rule's gain that other rules may give too.
constexpr double InheritedShare = 0.7;

namespace {

class Chooser {
public:
  explicit Chooser(const Project &Whole)
      : Whole(Whole), Seen(overviewOf(Whole)), Judge(Seen) {}

  Advice run();

private:
  std::vector<Proposal> withoutOverlap(std::vector<Proposal> All) const;
  Suggestion describe(const Proposal &One) const;

  const Project &Whole;
  Overview Seen;
  Policy Judge;
};

} // namespace

/// Whether the copies for \p Outer have taken in the call of \p Part.
static bool covers(const Proposal &Outer, const Estimate::Gain &Part) {
  return Outer.Result.absorbs(*Part.Callee->File, Part.Site->Caller) &&
         Outer.Result.absorbs(*Part.Callee->File, Part.Callee->Symbol);
}

/// Any mark lets the constants that stand in its function follow. If that is
/// all that it gains, then the callees need the rules.
static bool hasGainOfItsOwn(const Proposal &One, ArrayRef<Proposal> All) {
  double Inherited = 0;
  for (const Proposal &Inner : All) {
    double Saved = 0, Work = 0;
    for (const Estimate::Gain &Part : Inner.Result.Gains)
      if (&Inner != &One && covers(One, Part)) {
        Saved += Part.Saved;
        Work += Part.Site->Count * Part.Callee->Facts->Work;
      }
    Inherited += Saved * One.Result.Work / std::max(Work, One.Result.Work);
  }
  return Inherited < InheritedShare * One.Result.saved();
}

/// Keeps the proposals that pay, with each gain counted for one of them.
std::vector<Proposal> Chooser::withoutOverlap(std::vector<Proposal> All) const {
  erase_if(All, [&](const Proposal &One) { return !Judge.pays(One.Result); });
  sort(All, [](const Proposal &A, const Proposal &B) {
    return A.Result.Work > B.Result.Work;
  });
  std::vector<Proposal> Kept;
  for (const Proposal &One : All) {
    Proposal Rest = One;
    erase_if(Rest.Result.Gains, [&](const Estimate::Gain &Part) {
      return any_of(Kept,
                    [&](const Proposal &Outer) { return covers(Outer, Part); });
    });
    if (Judge.pays(Rest.Result) && hasGainOfItsOwn(One, All))
      Kept.push_back(std::move(Rest));
  }
  return Kept;
}

Suggestion Chooser::describe(const Proposal &One) const {
  double Saved = One.Result.saved();
  Suggestion Result{*One.Name,
                    {},
                    Saved / One.Result.Work,
                    Whole.HasProfile ? Saved / Seen.Work : 0,
                    One.Result.Bytes};
  for (const std::string &Name : One.Marked) {
    Suggestion::Mark New{Name,
                         valuesOf(One.All, Name, /*OnlyListed=*/false),
                         valuesOf(One.All, Name, /*OnlyListed=*/true),
                         !Whole.Names.at(*One.Name).Everywhere.count(Name),
                         {}};
    for (const Subject &Callee : One.All)
      if (auto Found = Callee.Facts->Source->Parameters.find(Name);
          Found != Callee.Facts->Source->Parameters.end() &&
          !Found->second.IsMarked)
        New.Places.push_back(&Found->second);
    if (!New.Places.empty())
      Result.Marks.push_back(std::move(New));
  }
  return Result;
}

Advice Chooser::run() {
  Advice Result;
  std::vector<Proposal> All = propose(Seen, Judge);
  Result.Untried =
      count_if(All, [](const Proposal &One) { return !One.IsTried; });
  All = withoutOverlap(std::move(All));
  auto Worth = [&](const Proposal &One) {
    return One.Result.saved() / (Whole.HasProfile ? 1 : One.Result.Work);
  };
  sort(All, [&](const Proposal &A, const Proposal &B) {
    return Worth(A) > Worth(B);
  });

  Result.Hints = findHints(Seen, [&](const Subject &Inner) {
    return any_of(All, [&](const Proposal &Outer) {
      return *Outer.Name != Inner.Facts->Source->RuleName &&
             Outer.Result.absorbs(*Inner.File, Inner.Symbol);
    });
  });
  for (const Proposal &One : All) {
    Suggestion New = describe(One);
    if (!Judge.takeRoomFor(One.Result))
      ++Result.Withheld;
    else if (!New.Marks.empty())
      Result.Suggestions.push_back(std::move(New));
  }
  return Result;
}

Advice advise(const Project &Whole) { return Chooser(Whole).run(); }

} // namespace calltailor
