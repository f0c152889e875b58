// Subjects.h: brings together, from all files, the functions of each name and
// their calls.
#pragma once

#include "suggest/Estimate.h"

namespace calltailor {

struct Overview {
  /// By the name that a rule would have.
  std::map<std::string, std::vector<Subject>> ByName;
  /// Of the whole project.
  double Work = 0, Bytes = 0;
  bool HasProfile = false;
};

Overview overviewOf(const Project &Whole);

} // namespace calltailor
