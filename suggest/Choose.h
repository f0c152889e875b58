// Choose.h: picks the fewest rules that pay.
#pragma once

#include "suggest/Facts.h"

namespace calltailor {

/// The rules for one function name, which were measured together.
struct Suggestion {
  struct Mark {
    std::string Parameter;
    /// All values that were seen, and those that need a value list.
    std::set<std::string> Values, Listed;
    /// Whether some file has a function of this name without the parameter.
    bool IsMissingSomewhere;
    /// One for each function that the rule reaches.
    std::vector<const calltailor::Parameter *> Places;
  };

  std::string Function;
  std::vector<Mark> Marks;
  /// The part that is saved of the calls' work, and of the profiled run.
  double ShareOfCalls, ShareOfRun;
  double Bytes;
  /// Whether the constants cross from one file to another.
  bool NeedsLTO;
};

/// A hot interpreter whose data is no constant.
struct RunTimeHint {
  std::string Function, Parameter;
};

struct Advice {
  /// The best comes first.
  std::vector<Suggestion> Suggestions;
  std::vector<RunTimeHint> Hints;
  /// Functions that may pay, but too dearly to risk without a profile.
  unsigned Withheld = 0;
  /// Functions whose trials would have taken too long.
  size_t Untried = 0;
};

Advice advise(const Project &Whole);

} // namespace calltailor
