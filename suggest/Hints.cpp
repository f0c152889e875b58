#include "suggest/Hints.h"

using namespace llvm;

namespace calltailor {

/// A copy at run time pays only if it is called again and again.
constexpr double FewestCalls = 8, LeastOfRun = 0.05;

static double callsWithRunTimeData(const Subject &Callee,
                                   const std::string &Parameter,
                                   bool HasProfile) {
  double Count = Callee.Facts->Count - Callee.Facts->RecursiveCount;
  for (const Call &Site : Callee.Calls)
    if (auto Found = Site.Constants.find(Parameter);
        Found != Site.Constants.end() && Found->second.IsData)
      Count -= Site.Count;
    else if (Site.Caller.empty() && !HasProfile)
      Count += Site.Count; // Only a profile counts calls from other files.
  return Count;
}

static bool deservesHint(const Overview &Seen, const Subject &Callee,
                         const std::string &Program) {
  const Parameter &Formal = Callee.Facts->Source->Parameters.at(Program);
  double Count = callsWithRunTimeData(Callee, Program, Seen.HasProfile);
  return Formal.PointsToConstant && !Formal.IsMarked && Count >= FewestCalls &&
         (!Seen.HasProfile ||
          Count * Callee.Facts->Work >= LeastOfRun * Seen.Work);
}

/// Whether most calls from other files pass constant data.
static bool getsDataFromOutside(const Subject &Callee, unsigned ArgNo) {
  double Balance = 0;
  for (const Call &Site : Callee.Calls)
    if (Site.Caller.empty())
      Balance += Site.Data.count(ArgNo) ? Site.Count : -Site.Count;
  return Balance > 0;
}

std::vector<RunTimeHint>
findHints(const Overview &Seen, function_ref<bool(const Subject &)> IsServed) {
  std::vector<RunTimeHint> Hints;
  for (const auto &[Name, All] : Seen.ByName) {
    std::set<std::string> Hot;
    for (const Subject &One : All)
      for (const auto &[Program, ArgNo] : One.Facts->Programs)
        if (deservesHint(Seen, One, Program) && !IsServed(One) &&
            !getsDataFromOutside(One, ArgNo))
          Hot.insert(Program);
    for (const std::string &Program : Hot)
      Hints.push_back({Name, Program});
  }
  return Hints;
}

} // namespace calltailor
