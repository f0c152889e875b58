// Estimate.h: what a set of rules for one function name would gain and cost. It
// tries the busiest sets of constants, and takes the others to be like them.
#pragma once

#include "suggest/Trial.h"

#include "llvm/ADT/ArrayRef.h"

#include <cmath>

namespace calltailor {

/// One of the functions that a rule reaches.
struct Subject {
  const Unit *File;
  llvm::StringRef Symbol;
  const FunctionFacts *Facts;
  /// From its own file and from others.
  std::vector<Call> Calls;
};

struct Estimate {
  /// The calls that would go to copies, each with the instructions it saves.
  struct Gain {
    const Subject *Callee;
    const Call *Site;
    double Saved;
  };
  std::vector<Gain> Gains;
  /// What those calls cost without marks.
  double Work = 0;
  double BestShare = 0, Bytes = 0;
  /// What the smallest copy would add if it replaced the general body.
  double LeastGrowth = HUGE_VAL;
  std::set<std::pair<const Unit *, uint64_t>> Absorbed;
  bool HasList = false, Evaluates = false, Warns = false;

  double saved() const;
  /// Whether the function has a part in the copies.
  bool absorbs(const Unit &File, llvm::StringRef Symbol) const;
};

using ParameterSet = std::set<std::string>;

class Estimator {
public:
  /// Each key that is tried costs about as much as compiling the function.
  /// \p Limit bounds the steps of each trial, and the copies of all together.
  Estimator(llvm::ArrayRef<Subject> All, size_t TriedKeys, Effort Limit)
      : All(All), TriedKeys(TriedKeys), Limit(Limit) {}

  /// Ask for the largest set first. Nothing past the limit.
  std::optional<Estimate> with(const ParameterSet &Marked);
  uint64_t copied() const { return std::min(Copied, Limit.Copied); }

private:
  const Measurement &measure(const Subject &Callee, const Call &Site,
                             const ParameterSet &Marked);

  llvm::ArrayRef<Subject> All;
  size_t TriedKeys;
  Effort Limit;
  uint64_t Copied = 0;
  std::map<std::pair<const Call *, ParameterSet>, Measurement> Trials;
  uint64_t MostSteps = 0;
  std::optional<uint64_t> Patience;
};

/// The values of \p Parameter at all calls, or at those from other files.
std::set<std::string> valuesOf(llvm::ArrayRef<Subject> All,
                               const std::string &Parameter, bool OnlyListed);

} // namespace calltailor
