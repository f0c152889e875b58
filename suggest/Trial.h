// Trial.h: lets the engine specialize one call, and measures the copies.
#pragma once

#include "suggest/Facts.h"

#include "llvm/ADT/StringRef.h"

namespace calltailor {

struct Measurement {
  /// The part of the call's work that folds.
  double Share = 0;
  /// Of the copy, and of the copies that constants followed into.
  double Bytes = 0;
  /// The probes of all functions that have a part in those copies.
  std::set<uint64_t> Absorbed;
  /// Whether a loop over the marked data is gone from those copies.
  bool Evaluates = false;
  /// Whether the budget ran out, so that a build would warn.
  bool Warns = false;
  Effort Spent;
};

/// Acts as if \p Marked of the function \p Callee were marked, and gives up
/// past \p Limit. Threads may call this at once.
Measurement tryCall(const Unit &File, llvm::StringRef Callee, const Call &Site,
                    const std::set<std::string> &Marked, Effort Limit);

} // namespace calltailor
