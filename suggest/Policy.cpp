#include "suggest/Policy.h"

#include "common/Limits.h"

namespace calltailor {

/// The instructions that trials may copy.
constexpr uint64_t LeastCopied = 80000, CopiedPerByte = 2;

// With a profile, in shares of the run.

/// Less is lost in the error of the estimate.
constexpr double LeastOfRun = 0.005, LeastOfCalls = 0.03;
/// What one more rule must add for the same function.
constexpr double LeastOfRule = 0.002;
/// Each percent pays for so many bytes, or for so much of a larger project.
constexpr double BytesPerPercent = 5000, GrowthPerPercent = 0.005;

// Without one, nothing says whether a function matters.

/// The share that must fold in some copy, and that one more rule must add.
constexpr double LeastOfCopy = 0.1, LeastOfCopyPerRule = 0.02;
/// The instructions saved, with each entry point called once. A value list
/// needs more, since it taxes callers that may not have been seen.
constexpr double LeastSaved = 16, LeastSavedByList = 100, BytesPerSaved = 32;
/// What all rules may add, except those that save a sure share of their calls.
constexpr double BlindBytes = 4000, BlindGrowth = 0.01, SureShare = 0.2;
/// What each percent of its calls lets a sure rule add, and another one.
constexpr double SureBytesPerPercent = 1000, BlindBytesPerPercent = 500;

Policy::Policy(const Overview &Seen, bool IsLinked)
    : IsLinked(IsLinked), HasProfile(Seen.HasProfile), AllWork(Seen.Work),
      AllBytes(Seen.Bytes), Room(std::max(BlindBytes, BlindGrowth * AllBytes)) {
}

uint64_t Policy::trialAllowance() const {
  // In the whole program a constant can reach much more, at a higher cost.
  if (IsLinked)
    return LeastCopied / 2;
  return LeastCopied + CopiedPerByte * static_cast<uint64_t>(AllBytes);
}

uint64_t Policy::trialSteps() const {
  return limits::SolvedSteps * (HasProfile ? 2 : 1);
}

bool Policy::mayPayWithFewer(const Estimate &Rules) const {
  return gainsEnough(Rules, /*HasList=*/false) &&
         (HasProfile || Rules.Evaluates || Rules.BestShare >= SureShare ||
          Rules.LeastGrowth <= Room);
}

bool Policy::mayMatter(double Work) const {
  return Work > (HasProfile ? LeastOfRun * AllWork : LeastSaved);
}

bool Policy::pays(const Estimate &Rules) const {
  return !Rules.Warns && gainsEnough(Rules, Rules.HasList) &&
         isAffordable(Rules.saved(), Rules.Bytes);
}

bool Policy::isAffordable(double Saved, double Bytes) const {
  if (!HasProfile)
    return Bytes <= Saved * BytesPerSaved;
  return Bytes <= 100 * Saved / AllWork *
                      std::max(BytesPerPercent, GrowthPerPercent * AllBytes);
}

bool Policy::gainsEnough(const Estimate &Rules, bool HasList) const {
  double Saved = Rules.saved();
  if (HasProfile)
    return Saved > LeastOfRun * AllWork && Saved > LeastOfCalls * Rules.Work;
  if (HasList)
    return Saved >= LeastSavedByList && Saved >= LeastOfCopy * Rules.Work;
  return Saved >= LeastSaved && Rules.BestShare >= LeastOfCopy;
}

bool Policy::isWorthARule(const Estimate &With, const Estimate &Without) const {
  if (With.Warns || Without.Warns)
    return !With.Warns;
  double More = With.saved() - Without.saved();
  return isAffordable(More, With.Bytes - Without.Bytes) &&
         (HasProfile ? More >= LeastOfRule * AllWork
                     : More >= LeastOfCopyPerRule * With.saved());
}

bool Policy::takeRoomFor(const Estimate &Rules) {
  if (HasProfile)
    return true;
  // The guessed counts of the loops that stay hide how much of an interpreter
  // goes.
  double Share =
      std::max(Rules.saved() / Rules.Work, Rules.Evaluates ? SureShare : 0);
  if (Share >= SureShare && !Rules.HasList)
    return Rules.Bytes <= 100 * Share * SureBytesPerPercent;
  if (Rules.Bytes > std::min(Room, 100 * Share * BlindBytesPerPercent))
    return false;
  Room -= Rules.Bytes;
  return true;
}

} // namespace calltailor
