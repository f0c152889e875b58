// InlineAssembly.h: finds assembly that may appear only once in a file.
#pragma once

#include "llvm-passes/support/Refusal.h"

#include "llvm/IR/InstrTypes.h"

namespace calltailor {

/// Why the assembler would reject a second \p Text, in the syntax of IR.
MaybeRefusal whyNotRepeat(llvm::StringRef Text);
MaybeRefusal whyNotRepeat(const llvm::CallBase &Call);

/// Makes such assembly noduplicate. Copies add calls, and LLVM would inline or
/// unroll what it emitted once before.
void keepAssemblySingle(llvm::Module &M);

} // namespace calltailor
