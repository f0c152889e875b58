// Signature.h: the one type of a machine's general loop, its recorder and all
// its copies, so that each can jump to any other:
//
//   result(i32 entrance, ptr cursor, the live values...)
//
// Values that are never live at one entrance share a parameter. Those for which
// no integer register is left travel as doubles.
#pragma once

#include "llvm-passes/evaluate/Remainder.h"

#include "llvm/IR/IRBuilder.h"

namespace calltailor {

class Signature {
public:
  static constexpr llvm::CallingConv::ID Convention =
      llvm::CallingConv::PreserveNone;

  /// \p Cursors has one for each entrance of \p Rest, or null. Nothing if some
  /// value would not fit into a register.
  static std::optional<Signature> of(const Remainder &Rest,
                                     llvm::ArrayRef<llvm::Value *> Cursors);

  /// The arguments for an entrance. \p Twin gives what stands for each of its
  /// values at the builder's place.
  llvm::SmallVector<llvm::Value *>
  pack(llvm::IRBuilderBase &Builder, const Remainder::Entrance &One,
       llvm::Value *Cursor,
       llvm::function_ref<llvm::Value *(llvm::Value *)> Twin) const;
  /// A function of this type takes the place of the body of \p Rest.
  llvm::Function &adopt(Remainder &Rest) const;

  llvm::FunctionType *Type = nullptr;
  llvm::DenseMap<llvm::Value *, unsigned> Positions;
};

/// Those of its arguments that say something.
llvm::SmallVector<llvm::Value *> liveValuesAt(const Remainder::Entrance &One);

} // namespace calltailor
