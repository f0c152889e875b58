// Write.h: turns suggestions into a marks file, or into edits of the sources.
#pragma once

#include "suggest/Rank.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace calltailor {

void writeMarksFile(llvm::ArrayRef<Suggestion> All, llvm::raw_ostream &Out);

/// Replaces each file whole or not at all, and takes the suggestions that are
/// now in the sources out of \p All. Returns false if a file could not be
/// written.
bool fixSources(std::vector<Suggestion> &All);

} // namespace calltailor
