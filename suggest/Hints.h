// Hints.h: finds the hot interpreters whose data is no constant.
#pragma once

#include "suggest/Choose.h"
#include "suggest/Subjects.h"

namespace calltailor {

/// \p IsServed says whether the copies for another function take one in.
std::vector<RunTimeHint>
findHints(const Overview &Seen,
          llvm::function_ref<bool(const Subject &)> IsServed);

} // namespace calltailor
