// Write.h: turns advice into a marks file.
#pragma once

#include "suggest/Choose.h"

#include "llvm/Support/raw_ostream.h"

namespace calltailor {

void writeMarksFile(const Advice &Found, llvm::raw_ostream &Out);

/// "(3,4)", or nothing.
std::string valueList(const Suggestion::Mark &Mark);

} // namespace calltailor
