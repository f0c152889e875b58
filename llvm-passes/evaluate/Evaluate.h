#pragma once

#include "llvm-passes/support/Report.h"
#include "llvm-passes/support/Stage.h"

#include "llvm/ADT/StringSet.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace calltailor {

class LoopEvaluator {
public:
  LoopEvaluator(const Stage &S, const Reporter &Report)
      : S(S), Report(Report) {}

  /// Evaluates the loops of \p F that pay, and folds what that uncovers.
  /// Returns whether there were any.
  bool evaluate(llvm::Function &F);

private:
  bool evaluateOneLevel(llvm::Function &F);
  void reportLeft(const llvm::Loop &L, llvm::StringRef Reason);

  const Stage &S;
  const Reporter &Report;
  /// A loop is looked at in several rounds, but reported once.
  llvm::StringSet<> Reported;
  /// The functions in which a loop was evaluated.
  llvm::StringSet<> Expanded;
};

} // namespace calltailor
