// Payoff.h: how much work a function would lose if a value were constant.
// It counts what the value steers, by how often that runs: branches, loops,
// divisions, sizes, indirect calls and reads of constant data. These are
// guesses.
#pragma once

#include "llvm-passes/support/Host.h"

#include "llvm/IR/InstrTypes.h"

namespace calltailor {

/// Whether \p Call goes to another file of the program, and not to the C
/// library.
bool mayGetBody(llvm::CallBase &Call, Host &Client);
/// Whether \p C points to constant memory.
bool pointsToData(llvm::Constant &C);

/// Valid until a function that was asked about changes.
class Payoffs {
public:
  explicit Payoffs(Host &Client) : Client(Client) {}

  /// The instructions that one call of its function saves. With \p IsData, what
  /// \p V points to is constant too.
  double of(llvm::Value &V, bool IsData);
  /// Whether that is enough to copy the function for \p Formal.
  bool pays(llvm::Argument &Formal, bool IsData);

  void forget() {
    Saved.clear();
    Paying.clear();
  }

private:
  double savedAt(llvm::Use &U, bool IsData);

  Host &Client;
  llvm::DenseMap<std::pair<llvm::Value *, unsigned>, double> Saved;
  llvm::DenseMap<std::pair<llvm::Value *, unsigned>, bool> Paying;
  unsigned Depth = 0;
};

} // namespace calltailor
