// Propose.h: finds for each function name the fewest parameters that keep its
// gain, as far as the allowance for trials reaches.
#pragma once

#include "suggest/Policy.h"

namespace calltailor {

struct Proposal {
  const std::string *Name;
  llvm::ArrayRef<Subject> All;
  ParameterSet Marked{};
  Estimate Result{};
  /// Of the calls that pass constants.
  double Work = 0;
  /// The instructions that its trials copied.
  uint64_t Copied = 0;
  bool IsTried = false;
};

/// One for each name whose calls may matter, whether it pays or not.
std::vector<Proposal> propose(const Overview &Seen, const Policy &Judge);

} // namespace calltailor
