// CompilerCaches.h: notices a compiler cache that does not know a marks file.
// A cache hashes the command line and what the preprocessor reads. No plugin
// runs while it preprocesses, so a changed file would bring the old object.
#pragma once

#include "llvm/ADT/ArrayRef.h"

#include <optional>
#include <string>

namespace calltailor {

/// A message, if this compile runs under a cache that would miss a change of
/// one of \p MarksFiles. \p ListsDependencies says that -MD or its like is
/// given.
std::optional<std::string>
findBlindCache(llvm::ArrayRef<std::string> MarksFiles, bool ListsDependencies);

} // namespace calltailor
