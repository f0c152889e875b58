// Verdict.h: what has come of evaluating a copy, for the one remark of a call.
#pragma once

#include "llvm-passes/support/Refusal.h"

namespace calltailor {

struct Verdict {
  /// Of the loops that were evaluated.
  uint64_t Iterations = 0, Size = 0;
  /// The first place at which the gain ends, and why.
  MaybeRefusal Stop;
  /// A call that takes the data out of sight. That is often all that is wanted.
  MaybeRefusal HandedOn;
  /// The load whose value is tested against the most resume points.
  llvm::DebugLoc ResumedAt;
  uint64_t ResumePoints = 0;

  bool isEvaluated() const { return Iterations > 0; }
  /// Takes in that of a callee, or of another loop.
  void add(const Verdict &Other) {
    Iterations += Other.Iterations;
    Size += Other.Size;
    Stop = Stop ? Stop : Other.Stop;
    HandedOn = HandedOn ? HandedOn : Other.HandedOn;
    if (Other.ResumePoints > ResumePoints) {
      ResumedAt = Other.ResumedAt;
      ResumePoints = Other.ResumePoints;
    }
  }
};

} // namespace calltailor
