// Rank.h: follows constants through the calls, and picks the marks that pay.
#pragma once

#include "suggest/Facts.h"

namespace calltailor {

struct Suggestion {
  const FunctionFacts *Function;
  const ParameterFacts *Parameter;
  double Score;
  std::string Reason;
  std::vector<std::string> Values;
  /// The values that come from other files, separated by commas, or nothing.
  std::string List;
};

/// The best comes first.
std::vector<Suggestion> suggest(const Facts &Program);

} // namespace calltailor
