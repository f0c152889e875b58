// Snapshot.h: turns the words of a call's key into the engine's key.
//
// Each frozen object that the key reaches becomes a constant, and each
// address in it that means something to the module becomes a symbol plus an
// offset. Invariant: those symbols are bound to the real addresses, so a number
// that only looks like an address keeps its value.
#pragma once

#include "llvm-passes/specialize/Key.h"
#include "runtime/engine/Symbols.h"

namespace calltailor::jit {

struct Snapshot {
  Key Known;
  /// Whether the contents of some block had to be left out.
  bool IsPartial = false;
};

Snapshot takeSnapshot(Program &Running, Symbols &Names);

/// The same for \p Addresses in place of the key. It gives those that are
/// frozen.
llvm::DenseMap<uint64_t, llvm::Constant *>
takeSnapshotAt(llvm::ArrayRef<uint64_t> Addresses, Program &Running,
               Symbols &Names);

/// Once nothing is left to fold, gives each frozen object its bare address,
/// which needs no load.
void useAddressesOfFrozen(llvm::Module &M, const Symbols &Names);

} // namespace calltailor::jit
