// PointerAccesses.h: everything that a function does through one pointer.
// Invariant: an access that is not listed can happen only after an escape.
#pragma once

#include "common/Limits.h"

#include "llvm/IR/Instructions.h"

#include <map>
#include <optional>

namespace calltailor {

struct Access {
  /// The load, store or call in the pointer's own function.
  llvm::Instruction *At;
  /// Without an offset, the access may touch any part of the object.
  std::optional<int64_t> Offset;
  int64_t Size = 0;

  int64_t begin() const { return Offset.value_or(-limits::AccessExtent); }
  int64_t end() const { return Offset ? *Offset + Size : limits::AccessExtent; }
};

struct PointerAccesses {
  llvm::SmallVector<Access> Reads, Writes;
  llvm::SmallVector<llvm::Instruction *> Escapes;
  /// Whether equal bytes at another address could make a difference.
  bool NeedsIdentity = false;

  bool onlyReads() const {
    return Writes.empty() && Escapes.empty() && !NeedsIdentity;
  }
};

/// Results stay valid until one of the functions involved changes.
class PointerAccessCache {
public:
  /// \p Base is an alloca or an argument.
  const PointerAccesses &of(llvm::Value &Base);

private:
  friend class PointerWalk;
  std::map<llvm::Value *, PointerAccesses> Done;
  llvm::SmallPtrSet<llvm::Value *, 8> InProgress;
};

struct Pointee {
  llvm::Value *Base;
  int64_t Offset;
};
/// Strips constant offsets, and the stack slots of unoptimized code.
Pointee pointeeOf(llvm::Value &Pointer, const llvm::DataLayout &Layout);
/// Whether \p Pointer points into \p Base on every path.
bool pointsInto(const llvm::Value &Pointer, const llvm::Value &Base);

} // namespace calltailor
