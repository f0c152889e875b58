// Redirect.h: sends a call to a copy.
// Invariant: the call keeps its convention, attributes, bundles, tail kind and
// location, and loses only the arguments that the copy does not take.
#pragma once

#include "llvm/IR/InstrTypes.h"

namespace calltailor {

/// \p Kept lists, in order, the arguments of \p Call that \p Copy still takes.
/// Variable arguments follow them. \p Call is erased.
llvm::CallBase &redirect(llvm::CallBase &Call, llvm::Function &Copy,
                         llvm::ArrayRef<unsigned> Kept);

/// Moves \p Count profiled entries from one function to another.
void moveEntryCount(llvm::Function &From, llvm::Function &To, uint64_t Count);

} // namespace calltailor
