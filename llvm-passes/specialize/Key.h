// Key.h: what a copy assumes about the arguments of its original.
// With the original, a key names a copy and indexes every table of copies.
#pragma once

#include "llvm-passes/analysis/KnownMemory.h"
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
    /// The argument is still passed, and points to the bytes C.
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

  // Each kind is made with all that it says. Nothing has a default.
  static ArgumentFact value(unsigned ArgNo, llvm::Constant &C) {
    return {ArgNo, Kind::Value, &C, 0, llvm::Align(1), nullptr};
  }
  static ArgumentFact object(unsigned ArgNo, llvm::Constant &Bytes,
                             int64_t Offset, llvm::Align OfObject) {
    return {ArgNo, Kind::Object, &Bytes, Offset, OfObject, nullptr};
  }
  /// Contents, Exclusive or Initial, by how long the bytes hold.
  static ArgumentFact pointee(unsigned ArgNo, const PointeeFacts &Facts);
  static ArgumentFact ownContents(unsigned ArgNo, llvm::Constant &Bytes) {
    return {ArgNo, Kind::OwnContents, &Bytes, 0, llvm::Align(1), nullptr};
  }
  static ArgumentFact fields(unsigned ArgNo, llvm::Constant &Bytes) {
    return {ArgNo, Kind::Fields, &Bytes, 0, llvm::Align(1), nullptr};
  }
  static ArgumentFact unlisted(unsigned ArgNo) {
    return {ArgNo, Kind::Unlisted, nullptr, 0, llvm::Align(1), nullptr};
  }
  static ArgumentFact uniform(unsigned ArgNo) {
    return {ArgNo, Kind::Uniform, nullptr, 0, llvm::Align(1), nullptr};
  }

  /// The inverse of pointee.
  PointeeFacts asPointee() const;

  /// The position in the original.
  unsigned ArgNo;
  Kind Is;
  llvm::Constant *C;
  /// For an object or a pointee: the argument is Offset plus a multiple of
  /// Alignment.
  int64_t Offset;
  llvm::Align Alignment;
  /// See PointeeFacts.
  llvm::MDNode *IgnoredStores;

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

private:
  ArgumentFact(unsigned ArgNo, Kind Is, llvm::Constant *C, int64_t Offset,
               llvm::Align Alignment, llvm::MDNode *IgnoredStores)
      : ArgNo(ArgNo), Is(Is), C(C), Offset(Offset), Alignment(Alignment),
        IgnoredStores(IgnoredStores) {}
};

class Key {
public:
  /// Sorted by argument, with at most one for each.
  llvm::ArrayRef<ArgumentFact> facts() const { return Facts; }
  const ArgumentFact *find(unsigned ArgNo) const;
  /// Replaces an earlier fact about the same argument.
  Key &add(const ArgumentFact &New);
  void forget(unsigned ArgNo);

  bool passes(unsigned ArgNo) const;
  Fingerprint fingerprint(const llvm::DataLayout &Layout) const;

  bool operator<(const Key &Other) const {
    return std::tie(Facts, KeepsSignature, VariableTypes, Threads) <
           std::tie(Other.Facts, Other.KeepsSignature, Other.VariableTypes,
                    Other.Threads);
  }

  /// The replaced arguments are still passed, and ignored.
  bool KeepsSignature = false;
  /// If set, the copy takes variable arguments of these types as fixed ones.
  llvm::StructType *VariableTypes = nullptr;
  /// If set, the copy is a kernel for blocks of at most so many.
  unsigned Threads = 0;

private:
  llvm::SmallVector<ArgumentFact, 4> Facts;
};

} // namespace calltailor
