// Policy.h: what the solver may keep apart, enter and guess. It only ever
// allows less, and any setting gives right code.
#pragma once

#include "llvm-passes/evaluate/Context.h"
#include "llvm-passes/evaluate/FramePolicy.h"
#include "llvm-passes/support/Refusal.h"

#include "llvm/ADT/DenseSet.h"

namespace calltailor {

struct FrameLoop;

struct SolverPolicy {
  /// A loop that stays a loop.
  struct Kept {
    /// What tells no states apart within it, beside its counters.
    llvm::DenseSet<Variable> Merged;
    /// Only for one that reads constant data.
    MaybeRefusal Why;
    /// Whether that is the marked data, and where its cursor was lost.
    bool ReadsMarked = false;
    llvm::Instruction *LostAt = nullptr;
  };
  /// Null stands for the whole function.
  llvm::DenseMap<const FrameLoop *, Kept> KeptLoops;
  FrameNeed LeastNeed = FrameNeed::Useful;
  bool EntersUnmarked = true, Guesses = true;
  /// Nothing is entered or guessed, and each point has one state.
  bool IsPlain = false;

  /// In instructions that are run, and in the cost model's size.
  uint64_t StepBudget = 0, SizeBudget = 0;
  /// Whether what is solved is still wanted once the steps have run out.
  bool KeepsPart = true;
  /// For tests: if not 0, it seeds a choice of resume points to leave out.
  unsigned Stress = 0;
};

} // namespace calltailor
