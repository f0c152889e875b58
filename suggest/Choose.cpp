#include "suggest/Choose.h"

#include "suggest/Hints.h"
#include "suggest/Linked.h"
#include "suggest/Propose.h"
#include "suggest/Text.h"

using namespace llvm;

namespace calltailor {

/// The most of a rule's gain that other rules may give too.
constexpr double InheritedShare = 0.7;

namespace {

class Chooser {
public:
  Chooser(const Project &Whole, bool IsLinked)
      : Whole(Whole), Seen(overviewOf(Whole)), Judge(Seen, IsLinked) {}

  /// Adds its suggestions to \p Into.
  void run(Advice &Into);
  /// Whether the copies for a rule take in the function that has these facts in
  /// its own file. With \p Except, the rules for that name do not count.
  bool serves(const FunctionFacts &Facts, StringRef Except = "") const;
  const Overview &overview() const { return Seen; }

private:
  std::vector<Proposal> withoutOverlap(std::vector<Proposal> All) const;
  Suggestion describe(const Proposal &One) const;

  const Project &Whole;
  Overview Seen;
  Policy Judge;
  /// For each function that copies take in, the names of their rules.
  std::multimap<const FunctionFacts *, StringRef> Served;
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

static bool crossesFiles(const Proposal &One) {
  std::set<const Unit *> Files;
  for (const Estimate::Gain &Part : One.Result.Gains)
    if (!Part.Site->Caller.empty())
      Files.insert(
          Part.Callee->File->Functions.at(Part.Site->Caller).Origin.File);
  const Unit &Linked = *One.All.front().File;
  for (const auto &[Symbol, Facts] : Linked.Functions)
    if (One.Result.absorbs(Linked, Symbol))
      Files.insert(Facts.Origin.File);
  return Files.size() > 1;
}

/// Null if \p Callee has no such parameter, or has its mark.
static const Parameter *unmarked(const Subject &Callee,
                                 const std::string &Name) {
  auto Found = Callee.Facts->Source->Parameters.find(Name);
  return Found != Callee.Facts->Source->Parameters.end() &&
                 !Found->second.IsMarked
             ? &Callee.Facts->inOwnFile().Source->Parameters.at(Name)
             : nullptr;
}

static bool addsMark(const Proposal &One) {
  return any_of(One.Marked, [&](const std::string &Name) {
    return any_of(
        One.All, [&](const Subject &Callee) { return unmarked(Callee, Name); });
  });
}

Suggestion Chooser::describe(const Proposal &One) const {
  double Saved = One.Result.saved();
  Suggestion Result{*One.Name,
                    {},
                    Saved / One.Result.Work,
                    Whole.HasProfile ? Saved / Seen.Work : 0,
                    One.Result.Bytes,
                    crossesFiles(One)};
  for (const std::string &Name : One.Marked) {
    Suggestion::Mark New{Name,
                         valuesOf(One.All, Name, /*OnlyListed=*/false),
                         valuesOf(One.All, Name, /*OnlyListed=*/true),
                         !Whole.Names.at(*One.Name).Everywhere.count(Name),
                         {}};
    for (const Subject &Callee : One.All)
      if (const Parameter *Place = unmarked(Callee, Name))
        New.Places.push_back(Place);
    if (!New.Places.empty())
      Result.Marks.push_back(std::move(New));
  }
  return Result;
}

bool Chooser::serves(const FunctionFacts &Facts, StringRef Except) const {
  return any_of(make_second_range(make_range(Served.equal_range(&Facts))),
                [&](StringRef Name) { return Name != Except; });
}

void Chooser::run(Advice &Result) {
  std::vector<Proposal> All = propose(Seen, Judge);
  Result.Untried +=
      count_if(All, [](const Proposal &One) { return !One.IsTried; });
  All = withoutOverlap(std::move(All));
  auto Worth = [&](const Proposal &One) {
    return One.Result.saved() / (Whole.HasProfile ? 1 : One.Result.Work);
  };
  sort(All, [&](const Proposal &A, const Proposal &B) {
    return Worth(A) > Worth(B);
  });

  for (const Unit &File : Whole.Units)
    for (const auto &[Symbol, Facts] : File.Functions)
      for (const Proposal &One : All)
        if (One.Result.absorbs(File, Symbol))
          Served.emplace(&Facts.inOwnFile(), *One.Name);

  std::vector<Proposal> Chosen;
  for (Proposal &One : All)
    if (!Judge.takeRoomFor(One.Result))
      ++Result.Withheld;
    // What stays within one file has been judged there already.
    else if (addsMark(One) &&
             (!One.All.front().Facts->Origin.File || crossesFiles(One)))
      Chosen.push_back(std::move(One));
  measureText(Chosen);
  for (const Proposal &One : Chosen)
    Result.Suggestions.push_back(describe(One));
}

Advice advise(const Project &Whole) {
  Advice Result;
  Chooser ByFile(Whole, /*IsLinked=*/false);
  ByFile.run(Result);
  Project Linked = linkedProject(Whole, [&](const FunctionFacts &Facts) {
    return !ByFile.serves(Facts) &&
           none_of(Result.Suggestions, [&](const Suggestion &One) {
             return Facts.Source && One.Function == Facts.Source->RuleName;
           });
  });
  Advice AtLink;
  Chooser AcrossFiles(Linked, /*IsLinked=*/true);
  AcrossFiles.run(AtLink);
  Result.Untried += AtLink.Untried;
  append_range(Result.Suggestions, AtLink.Suggestions);
  Result.Hints = findHints(ByFile.overview(), [&](const Subject &Inner) {
    StringRef Name = Inner.Facts->Source->RuleName;
    return ByFile.serves(*Inner.Facts, Name) ||
           AcrossFiles.serves(*Inner.Facts, Name);
  });
  return Result;
}

} // namespace calltailor
