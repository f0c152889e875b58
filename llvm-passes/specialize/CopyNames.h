// CopyNames.h: what a copy is called, and whether other files may share it.
// Invariant: a shared name stands for the same code in every file.
#pragma once

#include "llvm-passes/specialize/BodyHash.h"
#include "llvm-passes/specialize/Key.h"

namespace calltailor {

class CopyNames {
public:
  /// Lets files share the copies of the inline functions in \p M. Call this
  /// before any call in them is redirected.
  void allowSharing(llvm::Module &M);
  /// Call this before other passes may erase functions.
  void forgetBodies() { Hashes.forget(); }

  struct Name {
    std::string Text;
    bool IsShared;
  };
  Name nameOf(llvm::Function &Original, const Key &Known);

private:
  BodyHashes Hashes;
  llvm::DenseMap<llvm::Function *, uint64_t> Shareable;
};

/// Lets the linker keep one of the copies that have the name of \p Copy.
void share(llvm::Function &Copy);

} // namespace calltailor
