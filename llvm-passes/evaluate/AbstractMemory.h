// AbstractMemory.h: the contents of a function's objects in one
// state. Invariant: until an object has escaped, every value and cell that may
// point into it says so. Whoever loses track of an address makes its object
// escape.
#pragma once

#include "llvm-passes/evaluate/AbstractValue.h"

#include "llvm/ADT/SmallVector.h"

#include <memory>

namespace calltailor {

/// A set of the types of stores, as bits that Transfer hands out.
using StoreTypes = uint32_t;
/// For a write that may change anything.
constexpr StoreTypes AnyStore = 0;

struct Cell {
  int64_t Offset, Size;
  /// Never unknown. A constant may have any type of this size.
  AbstractValue Value;
  /// The stores that may have hit it since. A load of another type finds it
  /// whole.
  StoreTypes Overwritten = 0;
  /// The key of the copy says that it never changes.
  bool IsFixed = false;

  int64_t end() const { return Offset + Size; }
};

/// Cheap to copy: the copies share each object until one of them changes it.
class AbstractMemory {
public:
  /// \p CopiedCells counts what this one and its copies cease to share.
  AbstractMemory(const llvm::DataLayout &Layout, uint64_t &CopiedCells)
      : Layout(&Layout), CopiedCells(&CopiedCells) {}

  bool hasEscaped(llvm::Value &Object) const;
  /// Sorted, and none overlaps another.
  llvm::ArrayRef<Cell> cellsOf(llvm::Value &Object) const;
  llvm::ArrayRef<Cell> cellsIn(llvm::Value &Object, int64_t Begin,
                               int64_t End) const;
  /// What last made bytes of \p Object unknown.
  llvm::Instruction *lastClobber(llvm::Value &Object) const;
  /// The value of a load that the stores \p Harmless cannot change.
  AbstractValue read(llvm::Value &Object, int64_t Offset, llvm::Type *Ty,
                     StoreTypes Harmless) const;

  /// Replaces the bytes of \p New, with unknown ones if its value is unknown.
  void write(llvm::Value &Object, const Cell &New);
  void copy(llvm::Value &To, int64_t ToOffset, llvm::Value &From,
            int64_t FromOffset, int64_t Size, llvm::Instruction &By);
  /// Any of these bytes may have been written, or may not.
  void clobber(llvm::Value &Object, int64_t Begin, int64_t End, StoreTypes Type,
               llvm::Instruction &By);
  /// A write through an unknown pointer, or one that only arguments can alias.
  void clobberEscaped(StoreTypes Type, llvm::Instruction &By,
                      bool OnlyArguments = false);
  /// The object's life starts or ends.
  void clear(llvm::Value &Object);
  /// The call \p Object allocates again. Addresses in what it gave before
  /// become unknown here, and the client must do the same to its values.
  void renew(llvm::Instruction &Object);

  void escape(const AbstractValue &Pointer);
  /// Something that is not followed has read these bytes.
  void escapeContents(llvm::Value &Object, int64_t Begin, int64_t End);

  /// What holds of both. A bound of an offset that differs goes to the end of
  /// the object and then goes away, so that meeting again and again ends.
  AbstractValue meet(const AbstractValue &A, const AbstractValue &B);
  /// Keeps what \p Other agrees with. Returns whether that is less than before.
  bool meet(const AbstractMemory &Other);

private:
  struct Contents {
    llvm::SmallVector<Cell, 2> Cells;
    llvm::Instruction *LastClobber = nullptr;
    bool Escaped = false;
  };
  using Entry = std::pair<llvm::Value *, std::shared_ptr<Contents>>;

  const Contents &find(llvm::Value &Object) const;
  Contents &change(llvm::Value &Object);
  std::optional<Cell> slice(const Cell &Whole, int64_t Begin,
                            int64_t End) const;
  void cutOut(llvm::Value &Object, int64_t Begin, int64_t End);
  bool meetCells(llvm::Value &Object, const Contents &Theirs,
                 llvm::SmallVectorImpl<AbstractValue> &Lost);

  /// Sorted by address, which no result depends on.
  llvm::SmallVector<Entry, 0> Objects;
  const llvm::DataLayout *Layout;
  uint64_t *CopiedCells;
};

} // namespace calltailor
