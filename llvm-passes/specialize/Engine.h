// Engine.h: makes a specialized function from an original and a key.
//
//   divide(x, by) { return x / by; }   with by = 8
//     =>  divide.tailored.123(x) { return x / 8; }
//
// Invariant: called with arguments for which its key holds, a copy acts as its
// original does. The engine changes no caller and runs no module pass.
#pragma once

#include "common/Options.h"
#include "llvm-passes/evaluate/Evaluator.h"
#include "llvm-passes/specialize/Budget.h"
#include "llvm-passes/specialize/CopyNames.h"
#include "llvm-passes/specialize/Verdicts.h"

namespace calltailor {

class Engine {
public:
  Engine(Host &Client, const Options &Given)
      : Client(Client), Allowance(Given.MaxClones), Gains(Client),
        Follows(Given.Follows && Client.level() != llvm::OptimizationLevel::O0),
        Checks(Given.Checks), Evaluation(Client, Gains, Follows, Given.Stress) {
  }

  struct Result {
    /// Null after a refusal.
    Specialization *Copy = nullptr;
    bool IsNew = false;
    MaybeRefusal Why = std::nullopt;
  };
  /// \p F is an original or one of its copies, and \p Known is in either case
  /// all that is known of the original's arguments. \p Requester is the caller,
  /// if it is in the table.
  Result specialize(llvm::Function &F, Key Known,
                    const Specialization *Requester = nullptr,
                    Purpose For = Purpose::Call);

  /// What \p F is. A function that is not in the table becomes an original.
  Specialization &identify(llvm::Function &F);

  /// Evaluates what inlining has brought together with its data. Returns
  /// whether \p Copy has changed.
  bool evaluate(Specialization &Copy, bool IsFirst = false);

  /// Call this once no more copies are to be made. Returns the local bodies
  /// that have taken the place of inexact ones, which facts were taken from.
  llvm::SmallVector<llvm::Function *> secureFacts(llvm::Module &M);

  Host &Client;
  CopyTable Table;
  CopyNames Names;
  Budget Allowance;
  Payoffs Gains;
  /// Whether constants follow into callees that have no mark.
  const bool Follows;
  /// Whether each call of a copy is to test what the copy assumes.
  const bool Checks;
  /// Whether a call that is cold or built for size gives up its data.
  bool WeighsSize = false;
  /// The general bodies that have lost what none of those calls runs.
  llvm::SmallPtrSet<const llvm::Function *, 4> Pruned;
  Verdicts Said;

  Evaluator Evaluation;

private:
  llvm::Function &preparedFor(llvm::Function &Source, const Key &Known);
  void simplify(Specialization &Copy);
};

} // namespace calltailor
