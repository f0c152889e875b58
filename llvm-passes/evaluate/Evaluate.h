// Evaluate.h: runs at compile time what constant data steers in a copy.
//
//   for (p = "a#"; *p; ++p)                    put('a');
//     put(*p == '#' ? digit : *p);      =>     put(digit);
//
// It traces the function again and again. Each trace shows more that steers, a
// callee to go into, or something that does not pay, until one is a plan.
// Invariant: only what is constant folds, so memory that may change is still
// read at run time; and the code grows at most in proportion to the data read.
#pragma once

#include "llvm-passes/analysis/Payoff.h"
#include "llvm-passes/evaluate/Machine.h"

#include "llvm/ADT/StringSet.h"

namespace calltailor {

class Evaluator {
public:
  Evaluator(Host &Client, Payoffs &Gains, bool Follows)
      : Client(Client), Gains(Gains), Follows(Follows) {}

  /// Evaluates what pays in \p F, and folds what that uncovers. Returns whether
  /// it has changed.
  bool evaluate(llvm::Function &F, const Premises &Given);

private:
  Host &Client;
  Payoffs &Gains;
  /// Whether it may go into callees that have no mark.
  bool Follows;
  /// A loop is looked at in several rounds, but reported once.
  llvm::StringSet<> Reported;
};

} // namespace calltailor
