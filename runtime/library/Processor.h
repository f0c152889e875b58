// Processor.h: the processor as the program sees it.
#pragma once

#include <cstdint>

namespace calltailor::jit {

/// A bit for each entry of JitFeatures.def, from the lowest.
uint64_t activeFeatures();

} // namespace calltailor::jit
