// Policy.h: whether a gain is worth its bytes.
#pragma once

#include "suggest/Subjects.h"

namespace calltailor {

class Policy {
public:
  Policy(const Overview &Seen, bool IsLinked);

  /// The instructions that all trials may copy.
  uint64_t trialAllowance() const;
  /// The evaluator's steps that one trial may take.
  uint64_t trialSteps() const;
  /// Whether calls that do so much work deserve a trial.
  bool mayMatter(double Work) const;
  /// Fewer marks make fewer copies, and may need no value list.
  bool mayPayWithFewer(const Estimate &Rules) const;
  bool pays(const Estimate &Rules) const;
  /// Whether one more rule for the same function pays.
  bool isWorthARule(const Estimate &With, const Estimate &Without) const;
  /// Without a profile, all rules share an allowance of bytes. Ask for the best
  /// first.
  bool takeRoomFor(const Estimate &Rules);

private:
  bool gainsEnough(const Estimate &Rules, bool HasList) const;
  bool isAffordable(double Saved, double Bytes) const;

  bool IsLinked, HasProfile;
  double AllWork, AllBytes, Room;
};

} // namespace calltailor
