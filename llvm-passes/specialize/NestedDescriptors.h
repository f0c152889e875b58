// NestedDescriptors.h: guesses the descriptor of an object within an object.
// A message names its own descriptor, and that one lists the descriptors of the
// messages in it. Nothing says that they have those, so the call gets a test:
//
//   pack(inner);    =>    inner->type == &Place ? pack(inner) : pack(inner);
//
// The first call then has a constant, as after a test in the source.
// Invariant: the test only makes a load that the callee would make first.
#pragma once

#include "llvm-passes/specialize/CopyTable.h"

namespace calltailor {

/// Returns whether it has changed the body of \p Copy.
bool guessNestedDescriptors(const Specialization &Copy);

} // namespace calltailor
