// Internalize.h: the steps of calltailor-internalize. Each returns whether the
// module changed.
#pragma once

#include "llvm-passes/support/PassContext.h"

namespace calltailor {

/// Before inlining: marked functions and GPU code.
bool internalizeMarked(const PassContext &Ctx);
/// After inlining, under internalize=all: those of the remaining functions from
/// whose bodies the optimizer learns something.
bool internalizeInformative(const PassContext &Ctx);

} // namespace calltailor
