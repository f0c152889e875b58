// Read.h: compiles one file to IR, and keeps the facts.
#pragma once

#include "suggest/Commands.h"
#include "suggest/Facts.h"

namespace calltailor {

struct ReadOptions {
  bool SystemHeaders, HasProfile;
};

struct FileFacts {
  /// Empty for a repeat, and for a test, whose constants say nothing about real
  /// use.
  Unit Code;
  NameIndex Names;
};

/// Nothing if the file does not compile. Threads may call this at once.
std::optional<FileFacts> readFile(const Command &File, ReadOptions Options);

} // namespace calltailor
