// Text.h: measures what rules add to a program, by compiling it with them. An
// estimate from the IR misses what the inliner, the vectorizer and the unroller
// make of a copy.
#pragma once

#include "suggest/Propose.h"

namespace calltailor {

/// Replaces the estimates of bytes. Where several rules meet in a file, they
/// share its growth in proportion to those.
void measureText(llvm::MutableArrayRef<Proposal> Chosen);

} // namespace calltailor
