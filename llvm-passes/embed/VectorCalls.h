// VectorCalls.h: finds the loops that the vectorizer may give the vector form
// of a function, from -fveclib or from implemented_by. The run-time compiler
// has no such forms, so a copy of the loop would be several times slower.
#pragma once

#include "llvm-passes/support/PassContext.h"
#include "llvm-passes/support/Refusal.h"

namespace calltailor {

/// For each function with such a loop, the reason to leave it in the program.
llvm::DenseMap<const llvm::Function *, MaybeRefusal>
findVectorCalls(const PassContext &Ctx);

} // namespace calltailor
