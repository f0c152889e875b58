// InlineAssembly.h: finds assembly that may appear only once in a file.
#pragma once

#include "llvm/IR/InstrTypes.h"

#include <optional>

namespace calltailor {

/// Why the assembler would reject a second \p Text, in the syntax of IR.
std::optional<llvm::StringRef> whyNotRepeat(llvm::StringRef Text);
std::optional<llvm::StringRef> whyNotRepeat(const llvm::CallBase &Call);

/// Makes such assembly noduplicate. Copies add calls, and LLVM would inline or
/// unroll what it emitted once before.
void keepAssemblySingle(llvm::Module &M);

} // namespace calltailor
