// Engine.h: makes a specialized function from an original and a key.
//
//   divide(x, by) { return x / by; }   with by = 8
//     =>  divide.tailored.123(x) { return x / 8; }
//
// Invariant: called with arguments for which its key holds, a copy acts as its
// original does. The engine changes no caller and runs no module pass.
#pragma once

#include "llvm-passes/evaluate/Evaluate.h"
#include "llvm-passes/specialize/Budget.h"
#include "llvm-passes/specialize/CopyNames.h"

namespace calltailor {

class Engine {
public:
  Engine(Host &Client, unsigned MaxClones)
      : Client(Client), Allowance(MaxClones), Loops(Client) {}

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

  /// Evaluates the loops that inlining has brought together with their data.
  /// Returns whether there were any.
  bool evaluateLoops(Specialization &Copy) {
    return Loops.evaluate(Copy.function());
  }

  Host &Client;
  CopyTable Table;
  CopyNames Names;
  Budget Allowance;

private:
  void simplify(Specialization &Copy);

  LoopEvaluator Loops;
};

} // namespace calltailor
