// BodyHash.h: a number for what a function does, so that files share a copy
// only if they would have made the same one.
// Invariant: a flag or macro that changes the meaning of a body, or of anything
// that could be inlined into it, changes its number.
#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Module.h"

namespace calltailor {

class BodyHashes {
public:
  /// Covers \p C and the functions that it leads to. A function counts as it
  /// was when it was first met.
  uint64_t of(const llvm::Constant &C);
  /// Call this before functions are erased.
  void forget() { Parts.clear(); }

private:
  struct Part {
    uint64_t Hash = 0;
    llvm::SmallVector<const llvm::GlobalValue *> Referenced;
  };
  const Part &partOf(const llvm::GlobalValue &Symbol);

  llvm::DenseMap<const llvm::GlobalValue *, Part> Parts;
};

} // namespace calltailor
