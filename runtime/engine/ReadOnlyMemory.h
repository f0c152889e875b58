// ReadOnlyMemory.h: the constant data of the running program and its libraries.
// Invariant: only what the loader has mapped read-only is read.
#pragma once

#include "runtime/engine/Symbols.h"

namespace calltailor::jit {

class ReadOnlyMemory {
public:
  ReadOnlyMemory(const Symbols &Program, const llvm::DataLayout &Layout);

  /// What a load of \p Ty from \p Address finds, or null.
  llvm::Constant *read(llvm::Constant &Address, llvm::Type &Ty) const;

private:
  const Symbols &Program;
  const llvm::DataLayout &Layout;
  /// Each from its first byte to the one past its last.
  llvm::SmallVector<std::pair<uint64_t, uint64_t>, 0> Segments;
};

} // namespace calltailor::jit
