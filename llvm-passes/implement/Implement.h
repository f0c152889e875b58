// Implement.h: the steps of calltailor-implement, in the order in which they
// run. Between them, the stored implementations must be kept alive.
#pragma once

#include "llvm-passes/support/PassContext.h"

namespace calltailor {

/// Before any optimization: replaces the user's own functions and all
/// addresses. Returns nothing if the module has no marks for this, and else the
/// functions whose calls must stay calls. Once inlined, their own calls of the
/// original could not be told from the others.
std::optional<llvm::SmallVector<llvm::Function *>>
prepareImplementations(const PassContext &Ctx);

struct ReplacedCalls {
  llvm::SmallVector<llvm::WeakVH> Changed;
  /// The implementations that may be inlined from now on.
  llvm::SmallVector<llvm::Function *> Inlinable;
};
/// Replaces the calls that are due at the context's point: before the
/// specializer those whose implementation has marks, before the vectorizer all
/// but the mem functions, and at the end all that are left.
ReplacedCalls replaceCalls(const PassContext &Ctx);

/// Removes every trace of the pass. \p Inlinable are those that were not yet.
void finishImplementations(const PassContext &Ctx,
                           llvm::ArrayRef<llvm::Function *> Inlinable);

} // namespace calltailor
