// KnownBytes.h: what is known about each byte of an object.
// It is kept as runs, so its cost follows what was written and not the size.
#pragma once

#include "llvm/IR/Constants.h"
#include "llvm/IR/DataLayout.h"

#include <map>
#include <string>

namespace calltailor {

/// Offsets may lie outside the object; what falls outside is ignored.
class KnownBytes {
public:
  /// Starts with every byte unknown.
  KnownBytes(int64_t Size, const llvm::DataLayout &Layout, llvm::LLVMContext &C)
      : Total(Size), Layout(&Layout), Context(&C) {}
  /// The inverse of toConstant.
  KnownBytes(llvm::Constant &Contents, const llvm::DataLayout &Layout);

  int64_t size() const { return Total; }

  void write(int64_t Offset, llvm::Constant &Value);
  void write(int64_t Offset, const KnownBytes &Part);
  void fill(int64_t Offset, int64_t Size, uint8_t Byte);
  /// Marks bytes that were never written, for which any value is right.
  void leaveUnset(int64_t Offset, int64_t Size);
  void forget(int64_t Offset, int64_t Size);
  /// Forgets the addresses and other symbolic values for which \p Test holds.
  void forgetSymbolsIf(llvm::function_ref<bool(llvm::Constant &)> Test);
  /// Forgets the runs of more than \p Length bytes that are unset or filled
  /// with one byte. Returns whether there were any.
  bool forgetBlanksOver(int64_t Length);

  /// Whether the range is inside the object and no byte of it is unknown.
  bool knows(int64_t Offset, int64_t Size) const;
  bool hasValues() const;
  bool hasSymbols() const;
  KnownBytes slice(int64_t Offset, int64_t Size) const;
  /// The value of a load, or null if it is not known.
  llvm::Constant *read(int64_t Offset, llvm::Type *Ty) const;

  /// A packed struct with poison for unknown bytes and undef for unset ones.
  /// Equal bytes give the same constant.
  llvm::Constant *toConstant() const;

private:
  enum class State : uint8_t { Unset, Filled, Data, Symbolic };
  struct Run {
    int64_t Size;
    State Is;
    /// The one byte of a fill, or all of the data.
    std::string Bytes{};
    /// A value whose bytes only the linker knows, such as an address.
    llvm::Constant *Whole = nullptr;
  };
  using RunMap = std::map<int64_t, Run>;

  llvm::iterator_range<RunMap::const_iterator> overlapping(int64_t Offset,
                                                           int64_t Size) const;
  /// Adds the part of \p Whole, which starts at \p Offset, that lies between
  /// \p Begin and \p End. No byte there may be known yet.
  void addPart(int64_t Offset, const Run &Whole, int64_t Begin, int64_t End);
  void set(int64_t Offset, const Run &New);
  void writeBits(int64_t Offset, const llvm::APInt &Bits);
  void writeElements(int64_t Offset, llvm::Constant &Value);

  int64_t Total;
  /// By offset. A byte that is in no run is unknown.
  RunMap Runs;
  const llvm::DataLayout *Layout;
  llvm::LLVMContext *Context;
};

/// The parts of what KnownBytes::toConstant gives that have a value, each with
/// its offset.
llvm::SmallVector<std::pair<int64_t, llvm::Constant *>>
knownPartsOf(llvm::Constant &Bytes, const llvm::DataLayout &Layout);

/// The bytes that a value of this type occupies, or 0 if that is not fixed.
int64_t storeSize(llvm::Type *Ty, const llvm::DataLayout &Layout);

/// The elements of a struct, or of an array or vector without padding, or 0.
unsigned elementCount(llvm::Type *Ty, const llvm::DataLayout &Layout);
/// Where element \p Index of such a type starts.
int64_t elementOffset(llvm::Type *Ty, unsigned Index,
                      const llvm::DataLayout &Layout);

} // namespace calltailor
