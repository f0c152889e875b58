#pragma once

#include "llvm-passes/support/Host.h"

#include "llvm/ADT/StringSet.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace calltailor {

class LoopEvaluator {
public:
  explicit LoopEvaluator(Host &Client) : Client(Client) {}

  /// Evaluates the loops of \p F that pay, and folds what that uncovers.
  /// Returns whether there were any.
  bool evaluate(llvm::Function &F);

private:
  bool evaluateOneLevel(llvm::Function &F);
  void reportLeft(const llvm::Loop &L, const Refusal &Why);

  Host &Client;
  /// A loop is looked at in several rounds, but reported once.
  llvm::StringSet<> Reported;
  /// The functions in which a loop was evaluated.
  llvm::StringSet<> Expanded;
};

} // namespace calltailor
