// SmallCalls.h: which facts a call gives up where size matters. Numbers stay,
// since a program may need them to compile. Data that a loop would walk goes,
// and pipeline/ForSize.cpp then looks at all such calls together.
#pragma once

#include "llvm-passes/analysis/KnownMemory.h"
#include "llvm-passes/specialize/CopyTable.h"

namespace calltailor {

/// Takes from \p Known the data that it adds to the key of \p Callee. Returns
/// whether there was any.
bool dropData(Key &Known, llvm::CallBase &Call, const Specialization &Callee,
              KnownMemory &Memory);

} // namespace calltailor
