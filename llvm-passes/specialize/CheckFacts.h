// CheckFacts.h: makes a call test what its copy will assume.
//
//   f(&config)   =>   if (config.size != 8) abort(); f.tailored.123()
//
// Invariant: a program in which the facts hold acts as it does without the
// tests.
#pragma once

#include "llvm-passes/specialize/CopyTable.h"

namespace calltailor {

/// Tests the facts that \p Known has beyond those of \p Callee, to which \p
/// Call still goes.
void checkFacts(llvm::CallBase &Call, const Specialization &Callee,
                const Key &Known, KnownMemory &Memory);

} // namespace calltailor
