// Log.h: lines on standard error, written without stdio's locks and buffers.
// The caller holds the library's lock.
#pragma once

#include "common/JitSite.h"

namespace calltailor::jit {

[[gnu::format(printf, 1, 2)]] void writeLine(const char *Format, ...);
/// The line starts with the function and the values of \p Key.
[[gnu::format(printf, 3, 4)]] void
writeLine(const Site &At, const uint64_t *Key, const char *Format, ...);

} // namespace calltailor::jit
