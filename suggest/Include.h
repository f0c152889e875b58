// Include.h: makes a source file include the header of the macros.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace calltailor {

/// Afterwards the header is included wherever code from offset \p First to
/// \p Last of \p Text is compiled.
void addInclude(llvm::StringRef Path, std::string &Text, size_t First,
                size_t Last);

} // namespace calltailor
