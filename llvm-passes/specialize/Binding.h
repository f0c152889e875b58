// Binding.h: what a copy assumes about one argument of its original.
#pragma once

#include "llvm/IR/Constants.h"

#include <tuple>

namespace calltailor {

struct Binding {
  enum class Kind : uint8_t {
    /// The argument is C.
    Value,
    /// The argument points Offset bytes into a constant object that holds C.
    /// Nothing can tell that object from the caller's, so it is not passed.
    Object,
    /// The argument is still passed, and points to the bytes of the Image C.
    /// Its address is Offset plus a multiple of Alignment.
    Contents,
    /// The argument is a small object that is passed by value and starts out as
    /// the Image C. The copy may write to it.
    OwnContents,
    /// The argument is still passed, and its bytes are those of the Image C, as
    /// far as that knows them.
    Fields,
    /// The argument is none of its listed values, so the test is not repeated.
    Unlisted,
  };

  unsigned ArgNo;
  Kind Is;
  llvm::Constant *C = nullptr;
  int64_t Offset = 0;
  uint64_t Alignment = 1;

  bool replacesArgument() const {
    return Is == Kind::Value || Is == Kind::Object;
  }
  bool operator<(const Binding &Other) const {
    return std::tie(ArgNo, Is, C, Offset, Alignment) <
           std::tie(Other.ArgNo, Other.Is, Other.C, Other.Offset,
                    Other.Alignment);
  }
};

/// Sorted by argument, with at most one binding for each.
using Bindings = llvm::SmallVector<Binding, 4>;

inline const Binding *bindingOf(const Bindings &All, unsigned ArgNo) {
  const auto *Found =
      llvm::find_if(All, [&](const Binding &B) { return B.ArgNo == ArgNo; });
  return Found == All.end() ? nullptr : Found;
}

inline void bind(Bindings &All, const Binding &New) {
  llvm::erase_if(All, [&](const Binding &B) { return B.ArgNo == New.ArgNo; });
  All.insert(llvm::upper_bound(All, New), New);
}

} // namespace calltailor
