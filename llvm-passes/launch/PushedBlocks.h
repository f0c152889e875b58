// PushedBlocks.h: carries a constant block from kernel<<<grid, block>>> into
// the stub, which would only get it back from the runtime. The tests of the
// variants' bounds then fold.
#pragma once

#include "llvm-passes/launch/RuntimeCall.h"

namespace calltailor {

/// Gives the calls of \p Stub a copy of it for each such block, and returns
/// each copy with its threads. \p Launch is the one in the stub.
llvm::SmallVector<std::pair<llvm::Function *, uint64_t>>
copyStubForBlocks(llvm::Function &Stub, const RuntimeCall &Launch);

} // namespace calltailor
