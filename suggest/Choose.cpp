#include "suggest/Choose.h"

#include "suggest/Subjects.h"

#include "llvm/Support/Parallel.h"

using namespace llvm;

namespace calltailor {

// With a profile, in shares of the run.

/// Less is lost in the error of the estimate.
constexpr double LeastOfRun = 0.005, LeastOfCalls = 0.03;
/// What one more rule must add for the same function.
constexpr double LeastOfRule = 0.002;
/// Each percent pays for so many bytes, or for so much of a larger project.
constexpr double BytesPerPercent = 5000, GrowthPerPercent = 0.005;
constexpr double HotInterpreter = 0.05;

// Without one, nothing says whether a function matters.

/// The share that must fold in some copy, and that one more rule must add.
constexpr double LeastOfCopy = 0.1, LeastOfCopyPerRule = 0.02;
/// The instructions saved, with each entry point called once. A value list
/// needs more, since it taxes callers that may not have been seen.
constexpr double LeastSaved = 16, LeastSavedByList = 100, BytesPerSaved = 32;
/// What all rules may add, except those that save this much of their calls.
constexpr double BlindBytes = 4000, BlindGrowth = 0.01, SureShare = 0.2;
/// Each percent of theirs pays for so many bytes, and half of that for the
/// rest.
constexpr double BlindBytesPerPercent = 1000;

/// With or without, the most of a rule's gain that other rules may give too.
constexpr double InheritedShare = 0.7;

namespace {

struct Proposal {
  const std::string *Name;
  ArrayRef<Subject> All;
  ParameterSet Marked{};
  Estimate Result{};
};

class Chooser {
public:
  explicit Chooser(const Project &Whole)
      : Whole(Whole), Seen(overviewOf(Whole)) {}

  Advice run();

private:
  bool isAffordable(double Saved, double Bytes) const;
  bool gainsEnough(const Estimate &Rules, bool HasList) const;
  bool pays(const Estimate &Rules) const {
    return !Rules.Warns && gainsEnough(Rules, Rules.HasList) &&
           isAffordable(Rules.saved(), Rules.Bytes);
  }
  bool hasGainOfItsOwn(const Proposal &One, ArrayRef<Proposal> All) const;
  bool isWorthARule(const Estimate &With, const Estimate &Without) const;
  void propose(Proposal &One) const;
  std::vector<Proposal> withoutOverlap(std::vector<Proposal> All) const;
  Suggestion describe(const Proposal &One) const;
  std::vector<RunTimeHint> findHints(ArrayRef<Proposal> Chosen) const;

  const Project &Whole;
  Overview Seen;
};

} // namespace

bool Chooser::isAffordable(double Saved, double Bytes) const {
  if (!Whole.HasProfile)
    return Bytes <= Saved * BytesPerSaved;
  return Bytes <= 100 * Saved / Seen.Work *
                      std::max(BytesPerPercent, GrowthPerPercent * Seen.Bytes);
}

bool Chooser::gainsEnough(const Estimate &Rules, bool HasList) const {
  double Saved = Rules.saved();
  if (Whole.HasProfile)
    return Saved > LeastOfRun * Seen.Work && Saved > LeastOfCalls * Rules.Work;
  if (HasList)
    return Saved >= LeastSavedByList && Saved >= LeastOfCopy * Rules.Work;
  return Saved >= LeastSaved && Rules.BestShare >= LeastOfCopy;
}

bool Chooser::isWorthARule(const Estimate &With,
                           const Estimate &Without) const {
  if (With.Warns || Without.Warns)
    return !With.Warns;
  double More = With.saved() - Without.saved();
  return isAffordable(More, With.Bytes - Without.Bytes) &&
         (Whole.HasProfile ? More >= LeastOfRule * Seen.Work
                           : More >= LeastOfCopyPerRule * With.saved());
}

/// Starts with every parameter that gets a constant, since some pay only
/// together, and leaves out each one that is not missed.
void Chooser::propose(Proposal &One) const {
  double Work = 0;
  for (const Subject &Callee : One.All)
    for (const Call &Site : Callee.Calls)
      if (Site.Count > 0 && !Site.Constants.empty()) {
        Work += Site.Count * Callee.Facts->Work;
        for (const auto &[Name, Value] : Site.Constants)
          One.Marked.insert(Name);
      }
  if (Work <= (Whole.HasProfile ? LeastOfRun * Seen.Work : LeastSaved))
    return;
  // A guess of which calls are busy deserves fewer trials.
  Estimator Engine(One.All, /*TriedKeys=*/Whole.HasProfile ? 4 : 2);
  One.Result = Engine.with(One.Marked);
  for (const std::string &Name : ParameterSet(One.Marked)) {
    if (One.Marked.size() == 1 || !gainsEnough(One.Result, /*HasList=*/false))
      break;
    ParameterSet Fewer = One.Marked;
    Fewer.erase(Name);
    Estimate Without = Engine.with(Fewer);
    if (!isWorthARule(One.Result, Without)) {
      One.Marked = std::move(Fewer);
      One.Result = std::move(Without);
    }
  }
}

/// Whether the copies for \p Outer have taken in the call of \p Part.
static bool covers(const Proposal &Outer, const Estimate::Gain &Part) {
  return Outer.Result.absorbs(*Part.Callee->File, Part.Site->Caller) &&
         Outer.Result.absorbs(*Part.Callee->File, Part.Callee->Symbol);
}

/// Any mark lets the constants that stand in its function follow. If that is
/// all that it gains, then the callees need the rules.
bool Chooser::hasGainOfItsOwn(const Proposal &One,
                              ArrayRef<Proposal> All) const {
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
  erase_if(All, [&](const Proposal &One) { return !pays(One.Result); });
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
    if (pays(Rest.Result) && hasGainOfItsOwn(One, All))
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

static double callsWithRunTimeData(const Subject &Callee,
                                   const std::string &Parameter,
                                   bool HasProfile) {
  double Count = Callee.Facts->Count - Callee.Facts->RecursiveCount;
  for (const Call &Site : Callee.Calls)
    if (auto Found = Site.Constants.find(Parameter);
        Found != Site.Constants.end() && Found->second.IsData)
      Count -= Site.Count;
    else if (Site.Caller.empty() && !HasProfile)
      Count += Site.Count;
  return Count;
}

std::vector<RunTimeHint> Chooser::findHints(ArrayRef<Proposal> Chosen) const {
  std::vector<RunTimeHint> Hints;
  for (const auto &[Name, All] : Seen.ByName) {
    std::set<std::string> Hot;
    auto IsLeft = [&](const Subject &One) {
      return none_of(Chosen, [&](const Proposal &Outer) {
        return *Outer.Name != One.Facts->Source->RuleName &&
               Outer.Result.absorbs(*One.File, One.Symbol);
      });
    };
    for (const Subject &One : make_filter_range(All, IsLeft))
      for (const std::string &Program : One.Facts->Programs) {
        const Parameter &Formal = One.Facts->Source->Parameters.at(Program);
        double Count = callsWithRunTimeData(One, Program, Whole.HasProfile);
        // A copy pays only if it is called again and again.
        if (Formal.PointsToConstant && !Formal.IsMarked && Count >= 8 &&
            (!Whole.HasProfile ||
             Count * One.Facts->Work >= HotInterpreter * Seen.Work))
          Hot.insert(Program);
      }
    for (const std::string &Program : Hot)
      Hints.push_back({Name, Program});
  }
  return Hints;
}

Advice Chooser::run() {
  std::vector<Proposal> All;
  for (const auto &[Name, Subjects] : Seen.ByName)
    All.push_back({&Name, Subjects});
  parallelForEach(All, [&](Proposal &One) { propose(One); });
  All = withoutOverlap(std::move(All));
  auto Worth = [&](const Proposal &One) {
    return One.Result.saved() / (Whole.HasProfile ? 1 : One.Result.Work);
  };
  sort(All, [&](const Proposal &A, const Proposal &B) {
    return Worth(A) > Worth(B);
  });

  Advice Result{{}, findHints(All)};
  double Room = std::max(BlindBytes, BlindGrowth * Seen.Bytes);
  for (const Proposal &One : All) {
    Suggestion New = describe(One);
    if (!Whole.HasProfile) {
      bool IsSure = New.ShareOfCalls >= SureShare && !One.Result.HasList;
      double Most = 100 * New.ShareOfCalls * BlindBytesPerPercent;
      if (New.Bytes > (IsSure ? Most : std::min(Most / 2, Room))) {
        ++Result.Withheld;
        continue;
      }
      Room -= IsSure ? 0 : New.Bytes;
    }
    if (!New.Marks.empty())
      Result.Suggestions.push_back(std::move(New));
  }
  return Result;
}

Advice advise(const Project &Whole) { return Chooser(Whole).run(); }

} // namespace calltailor
