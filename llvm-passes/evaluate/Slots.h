// Slots.h: names a field of an object whose address is not known, such as the
// pc in a frame on the heap. Two accesses of one slot are likely to mean the
// same field of the same type of struct. Nothing that must be right depends on
// that.
#pragma once

#include "llvm/IR/Instructions.h"

namespace calltailor {

struct Slot {
  llvm::Type *Ty = nullptr;
  /// From the start of its struct.
  int64_t Offset = 0;

  /// The local object that the struct is sure to be in, or null.
  llvm::Value *Within = nullptr;

  auto asTuple() const { return std::tuple(Ty, Offset, Within); }
  bool operator==(const Slot &Other) const {
    return asTuple() == Other.asTuple();
  }
};

/// The address of the access is exactly Base + Start + Which.Offset.
struct SlotAccess {
  llvm::Value *Base;
  int64_t Start;
  Slot Which;
  /// The struct is one of an array.
  bool IsElement = false;
};

/// Whether the !tbaa \p Tag is that of a field of some struct.
bool namesField(const llvm::MDNode *Tag);

/// It leaves Within to DataFlow.
SlotAccess slotOf(llvm::Instruction &LoadOrStore);

/// \p Pointer as a base and a constant offset.
std::pair<llvm::Value *, int64_t> splitOffset(llvm::Value &Pointer,
                                              const llvm::DataLayout &Layout);

} // namespace calltailor
