// LoadedObjects.h: what the dynamic linker has mapped. None of this takes its
// lock, so a signal handler may ask.
#pragma once

#include "common/JitChannel.h"

namespace calltailor::jit {

/// Whether the program or a library has \p Address. The two below read its
/// headers, so for them it must not be being closed.
bool isLoaded(uint64_t Address);
/// The program or library that has \p Address. Empty if none has.
Block libraryAt(uint64_t Address);
/// The segment there, if it is read-only or, with \p IsWritable, if it is not.
Block segmentAt(uint64_t Address, bool IsWritable);

/// Writes the addresses of JitHelpers.def, and returns where they end.
uint64_t *listHelpers(uint64_t *Into);

} // namespace calltailor::jit
