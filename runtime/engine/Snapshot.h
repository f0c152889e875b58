// Snapshot.h: turns the words of a call's key into the engine's key.
//
// Each frozen object that the key reaches becomes a constant, and each
// address in it that means something to the module becomes a symbol plus an
// offset. Invariant: those symbols are bound to the real addresses, so a number
// that only looks like an address keeps its value.
#pragma once

#include "llvm-passes/specialize/Key.h"
#include "runtime/engine/Symbols.h"

#include <map>

namespace calltailor::jit {

struct Snapshot {
  Key Known;
  /// Whether the contents of some block had to be left out.
  bool IsPartial = false;
};

Snapshot takeSnapshot(Program &Running, Symbols &Names);

/// The same for some addresses in place of the key, and for code that has only
/// bare addresses.
class FrozenImage {
public:
  FrozenImage(llvm::ArrayRef<uint64_t> Addresses, Program &Running,
              Symbols &Names);

  /// The end of an object counts.
  bool contains(uint64_t Address) const { return partWith(Address, 0); }
  /// What a load finds, or null.
  llvm::Constant *read(uint64_t Address, llvm::Type &Ty) const;

  struct Part {
    uint64_t Size, Offset;
    llvm::GlobalVariable *Object;
  };

private:
  const std::pair<const uint64_t, Part> *partWith(uint64_t Address,
                                                  uint64_t Size) const;

  const llvm::DataLayout &Layout;
  std::map<uint64_t, Part> ByBegin;
};

} // namespace calltailor::jit
