// Recorder.h: the two twins of a machine's loop. Copies are made from the
// first, which has the loop's helpers in line. The second runs now and then,
// and tells the library which blocks of the first run in which context.
// Invariant: both do what the loop does.
#pragma once

#include "llvm-passes/support/Host.h"

namespace calltailor {

/// \p MayInline says which callees could run in a copy.
llvm::Function &makeModel(llvm::Function &Loop, const llvm::Twine &Name,
                          Host &Client,
                          llvm::function_ref<bool(llvm::Function &)> MayInline);

/// It keeps the guards of \p Model. \p Machine is a jit::Machine.
llvm::Function &makeRecorder(llvm::Function &Model, const llvm::Twine &Name,
                             llvm::Constant &Machine);

} // namespace calltailor
