// KnownBytes.h: what is known about each byte of an object.
#pragma once

#include "llvm/IR/Constants.h"
#include "llvm/IR/DataLayout.h"

#include <vector>

namespace calltailor {

/// Offsets may lie outside the image; what falls outside is ignored.
class KnownBytes {
public:
  /// Starts with every byte unknown.
  KnownBytes(uint64_t Size, const llvm::DataLayout &Layout,
             llvm::LLVMContext &C)
      : Cells(Size), Layout(&Layout), Context(&C) {}
  /// The inverse of toConstant.
  KnownBytes(llvm::Constant &Contents, const llvm::DataLayout &Layout);

  int64_t size() const { return static_cast<int64_t>(Cells.size()); }

  void write(int64_t Offset, llvm::Constant &Value);
  void write(int64_t Offset, const KnownBytes &Part);
  void fill(int64_t Offset, int64_t Size, uint8_t Byte);
  /// Marks bytes that were never written, for which any value is right.
  void leaveUnset(int64_t Offset, int64_t Size);
  void forget(int64_t Offset, int64_t Size);
  /// Forgets the addresses and other symbolic values for which \p Test holds.
  /// Returns whether there were any.
  bool forgetSymbolsIf(llvm::function_ref<bool(llvm::Constant &)> Test);

  /// Whether the range is inside the image and no byte of it is unknown.
  bool knows(int64_t Offset, int64_t Size) const;
  bool hasValues() const;
  /// The value of a load, or null if it is not known.
  llvm::Constant *read(int64_t Offset, llvm::Type *Ty) const;

  /// A packed struct with poison for unknown bytes and undef for unset ones.
  /// Images with equal bytes give the same constant.
  llvm::Constant *toConstant() const;

private:
  enum class State : uint8_t { Unknown, Unset, Byte, Symbolic };
  struct Cell {
    State Is = State::Unknown;
    /// The byte itself, or which byte of Whole this is.
    uint8_t Byte = 0;
    /// A value whose bytes only the linker knows, such as an address.
    llvm::Constant *Whole = nullptr;
  };

  void set(int64_t Offset, int64_t Size, Cell Value);
  void writeBits(int64_t Offset, const llvm::APInt &Bits);
  State stateAt(int64_t Offset) const;
  llvm::Constant *toConstant(int64_t Begin, int64_t End) const;

  std::vector<Cell> Cells;
  const llvm::DataLayout *Layout;
  llvm::LLVMContext *Context;
};

/// The bytes that a value of this type occupies, or 0 if that is not fixed.
int64_t storeSize(llvm::Type *Ty, const llvm::DataLayout &Layout);

/// The elements of an array or vector that has no padding, or else 0.
unsigned elementCount(llvm::Type *Ty, const llvm::DataLayout &Layout);

} // namespace calltailor
