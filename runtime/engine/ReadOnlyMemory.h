// ReadOnlyMemory.h: the constant data of the running program and its libraries.
// Invariant: only what the loader has mapped read-only is read.
#pragma once

#include "runtime/engine/Symbols.h"

#include "llvm/ADT/DenseSet.h"

namespace calltailor::jit {

class ReadOnlyMemory {
public:
  ReadOnlyMemory(Program &Running, const Symbols &Known,
                 const llvm::DataLayout &Layout)
      : Running(Running), Known(Known), Layout(Layout) {}

  /// What a load of \p Ty from \p Address finds, or null.
  llvm::Constant *read(llvm::Constant &Address, llvm::Type &Ty);

private:
  llvm::StringRef bytesFrom(uint64_t Address);

  Program &Running;
  const Symbols &Known;
  const llvm::DataLayout &Layout;
  /// What the program has sent, by its start.
  std::map<uint64_t, std::string> Seen;
  /// The pages of which it has declined a byte.
  llvm::DenseSet<uint64_t> Declined;
};

} // namespace calltailor::jit
