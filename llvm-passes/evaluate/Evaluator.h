// Evaluator.h: runs at compile time what constant data steers in a copy.
//
//   for (p = "a#"; *p; ++p)                    put('a');
//     put(*p == '#' ? digit : *p);      =>     put(digit);
//
// It finds the cursors, solves, decides what pays, and only then emits.
// docs/evaluator.md walks through the steps.
// Invariant: only what is constant folds, so memory that may change is still
// read at run time; and a function that gains nothing is left as it was.
#pragma once

#include "llvm-passes/analysis/Payoff.h"
#include "llvm-passes/evaluate/Prepare.h"
#include "llvm-passes/evaluate/Verdict.h"

namespace calltailor {

class Evaluator {
public:
  /// \p Follows says whether it may go into callees that have no mark. See
  /// SolverPolicy for \p Stress.
  Evaluator(Host &Client, Payoffs &Gains, bool Follows, unsigned Stress)
      : Prepared(Client, /*SharesAll=*/Stress % 3 == 1), Client(Client),
        Gains(Gains), Follows(Follows), Stress(Stress) {}

  /// Evaluates what pays in \p F, and folds what that uncovers. Returns whether
  /// it has changed. \p Found is brought up to date.
  bool evaluate(llvm::Function &F, const Premises &Given, Verdict &Found);

  Preparer Prepared;

private:
  /// What may steer a loop, beside its counters. The first includes the second.
  enum class Reads : uint8_t { MarkedData, OwnTables, NoTables };
  bool solveAndEmit(llvm::Function &F, const Premises &Given, Reads What,
                    Verdict &Found);

  Host &Client;
  Payoffs &Gains;
  const bool Follows;
  const unsigned Stress;
  /// The file's budget: the steps that have led to no code, and all growth.
  uint64_t Wasted = 0, Emitted = 0;
};

} // namespace calltailor
