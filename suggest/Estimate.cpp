#include "suggest/Estimate.h"

#include "suggest/Work.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace calltailor {

/// Steps of the evaluator. Where fewer marks need many more of them than the
/// first estimate did, they have left it searching in vain.
constexpr uint64_t LeastPatience = 10000;
/// The instructions that the test of one value list adds to each call.
constexpr double ListTest = 4;

namespace {
/// The calls that share a copy.
struct Group {
  const Subject *Callee = nullptr;
  std::vector<const Call *> Calls;
  double Work = 0;
};
} // namespace

double Estimate::saved() const {
  double Sum = 0;
  for (const Gain &One : Gains)
    Sum += One.Saved;
  return Sum;
}

bool Estimate::absorbs(const Unit &File, StringRef Symbol) const {
  return Absorbed.count({&File, probeOf(Symbol)}) > 0;
}

std::set<std::string> valuesOf(ArrayRef<Subject> All,
                               const std::string &Parameter, bool OnlyListed) {
  std::set<std::string> Values;
  for (const Subject &One : All)
    for (const Call &Site : One.Calls)
      if (auto Found = Site.Constants.find(Parameter);
          Found != Site.Constants.end() && Site.Count > 0 &&
          (!OnlyListed || Site.Caller.empty()))
        Values.insert(Found->second.Shown);
  return Values;
}

const Measurement &Estimator::measure(const Subject &Callee, const Call &Site,
                                      const ParameterSet &Marked) {
  ParameterSet Known;
  for (const std::string &Name : Marked)
    if (Site.Constants.count(Name))
      Known.insert(Name);
  auto [Entry, IsNew] = Trials.try_emplace({&Site, Known});
  if (IsNew) {
    Entry->second =
        tryCall(*Callee.File, Callee.Symbol, Site, Known,
                {Patience.value_or(Limit.Steps), Limit.Copied - copied()});
    MostSteps = std::max(MostSteps, Entry->second.Spent.Steps);
    Copied += Entry->second.Spent.Copied;
  }
  return Entry->second;
}

static std::vector<Group> groupsOf(const Subject &Callee,
                                   const ParameterSet &Marked) {
  std::map<std::string, Group> ByKey;
  for (const Call &Site : Callee.Calls) {
    std::string Key;
    for (const auto &[Name, Value] : Site.Constants)
      if (Marked.count(Name))
        Key += Name + "=" + Value.Identity + ",";
    if (Key.empty())
      continue;
    Group &Same = ByKey[Key];
    Same.Callee = &Callee;
    Same.Calls.push_back(&Site);
    Same.Work += Site.Count * Callee.Facts->Work;
  }
  auto Groups = make_second_range(ByKey);
  return {Groups.begin(), Groups.end()};
}

std::optional<Estimate> Estimator::with(const ParameterSet &Marked) {
  double Lists = 0, Combinations = 1;
  for (const std::string &Name : Marked) {
    size_t Listed = valuesOf(All, Name, /*OnlyListed=*/true).size();
    Lists += Listed > 0;
    Combinations *= static_cast<double>(Listed + 1);
  }

  Estimate Result;
  Result.HasList = Lists > 0;
  std::vector<Group> Groups;
  double CopiedBytes = 0;
  for (const Subject &One : All) {
    std::vector<Group> Own = groupsOf(One, Marked);
    size_t Calls = 0;
    for (const Group &Same : Own)
      Calls += Same.Calls.size();
    CopiedBytes += One.Facts->Bytes *
                   std::max(Combinations - 1, static_cast<double>(Own.size()));
    if (One.Facts->IsLocal && Calls == One.Facts->Uses)
      Result.Bytes -= One.Facts->Bytes; // The general body goes.
    append_range(Groups, Own);
  }
  sort(Groups, [](const Group &A, const Group &B) { return A.Work > B.Work; });

  size_t Tries = TriedKeys;
  double TriedWork = 0, TriedSaved = 0, TriedBytes = 0, BytesOfTrials = 0;
  for (auto [Index, Same] : enumerate(Groups)) {
    if (Same.Work == 0)
      break;
    double Share = Index < Tries ? 0 : TriedSaved / TriedWork;
    if (Index < Tries) {
      const Measurement &Found =
          measure(*Same.Callee, *Same.Calls.front(), Marked);
      if (Copied > Limit.Copied ||
          (!Patience && Found.Spent.Steps > Limit.Steps))
        return std::nullopt;
      if (Patience && Found.Spent.Steps > *Patience)
        Tries = 0;
      Share = Found.Share;
      TriedWork += Same.Work;
      TriedSaved += Share * Same.Work;
      TriedBytes += Same.Callee->Facts->Bytes;
      BytesOfTrials += Found.Bytes;
      Result.BestShare = std::max(Result.BestShare, Share);
      Result.LeastGrowth =
          std::min(Result.LeastGrowth, Found.Bytes - Same.Callee->Facts->Bytes);
      Result.Evaluates |= Found.Evaluates;
      Result.Warns |= Found.Warns;
      for (uint64_t Probe : Found.Absorbed)
        Result.Absorbed.emplace(Same.Callee->File, Probe);
    }
    Result.Work += Same.Work;
    for (const Call *Site : Same.Calls)
      Result.Gains.push_back(
          {Same.Callee, Site,
           Site->Count * (Share * Same.Callee->Facts->Work -
                          (Site->Caller.empty() ? Lists * ListTest : 0))});
  }
  Patience = Patience.value_or(2 * MostSteps + LeastPatience);
  if (TriedBytes > 0)
    Result.Bytes += CopiedBytes * BytesOfTrials / TriedBytes;
  return Result;
}

} // namespace calltailor
