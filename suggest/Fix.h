// Fix.h: writes suggestions into the sources, as macros.
#pragma once

#include "suggest/Choose.h"

namespace calltailor {

struct FixResult {
  bool HasEdited = false, HasFailed = false;
};

/// Replaces each file whole or not at all, and takes the marks that are now in
/// the sources out of \p All.
FixResult fixSources(std::vector<Suggestion> &All);

} // namespace calltailor
