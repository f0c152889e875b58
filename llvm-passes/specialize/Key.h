// Key.h: what a copy assumes about the arguments of its original.
// With the original, a key names a copy and indexes every table of copies.
#pragma once

#include "llvm-passes/support/Constants.h"

#include <tuple>

namespace calltailor {

/// Bytes stand here as KnownBytes::toConstant gives them, so that facts compare
/// by address. An address among them is a symbol plus an offset.
struct ArgumentFact {
  enum class Kind : uint8_t {
    /// The argument is C.
    Value,
    /// The argument points Offset bytes into a constant object that holds C.
    /// Nothing can tell that object from the caller's, so it is not passed.
    Object,
    /// The argument is still passed, and points to the bytes C. Its address is
    /// Offset plus a multiple of Alignment.
    Contents,
    /// The argument is still passed, and points to bytes that start out as C.
    /// Only through it can they change.
    Exclusive,
    /// The same, but any write may change them.
    Initial,
    /// The argument is a small object that is passed by value and starts out as
    /// the bytes C. The copy may write to it.
    OwnContents,
    /// The argument is still passed, and its own bytes are C, where known.
    Fields,
    /// The argument is none of its listed values, so the test is not repeated.
    Unlisted,
    /// The argument is the same in all threads of a GPU block, so they agree on
    /// the test of its list.
    Uniform,
  };

  /// The position in the original.
  unsigned ArgNo;
  Kind Is;
  llvm::Constant *C = nullptr;
  int64_t Offset = 0;
  uint64_t Alignment = 1;
  /// See PointeeFacts.
  llvm::MDNode *IgnoredStores = nullptr;

  bool replacesArgument() const {
    return Is == Kind::Value || Is == Kind::Object;
  }
  /// Whether the copy may have folded reads that its source would make.
  bool describesPointee() const {
    return Is == Kind::Contents || Is == Kind::Exclusive || Is == Kind::Initial;
  }
  bool operator<(const ArgumentFact &Other) const {
    return std::tie(ArgNo, Is, C, Offset, Alignment, IgnoredStores) <
           std::tie(Other.ArgNo, Other.Is, Other.C, Other.Offset,
                    Other.Alignment, Other.IgnoredStores);
  }
};

class Key {
public:
  /// Sorted by argument, with at most one for each.
  llvm::ArrayRef<ArgumentFact> facts() const { return Facts; }
  const ArgumentFact *find(unsigned ArgNo) const;
  /// Replaces an earlier fact about the same argument.
  Key &add(const ArgumentFact &New);

  bool passes(unsigned ArgNo) const;
  Fingerprint fingerprint(const llvm::DataLayout &Layout) const;

  bool operator<(const Key &Other) const {
    return std::tie(Facts, KeepsSignature, VariableTypes) <
           std::tie(Other.Facts, Other.KeepsSignature, Other.VariableTypes);
  }

  /// The replaced arguments are still passed, and ignored.
  bool KeepsSignature = false;
  /// If set, the copy takes variable arguments of these types as fixed ones.
  llvm::StructType *VariableTypes = nullptr;

private:
  llvm::SmallVector<ArgumentFact, 4> Facts;
};

} // namespace calltailor
