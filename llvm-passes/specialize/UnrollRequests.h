// UnrollRequests.h: "#pragma unroll" over a marked count is meant for the
// copies. LLVM could not follow it in the general body, and would warn.
#pragma once

#include "llvm/IR/Function.h"

namespace calltailor {

/// Takes the request off each loop whose end depends on a demanded argument.
void dropUnrollRequests(llvm::Function &General);

} // namespace calltailor
