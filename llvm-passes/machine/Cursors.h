// Cursors.h: gives each pin of a machine its place, and a value that lies in
// the code. Invariant: the function does what it did.
#pragma once

#include "llvm-passes/machine/CursorWeb.h"

namespace calltailor {

struct PinPlace {
  /// The pin goes before it.
  llvm::Instruction *At;
  Pin::Kind Is;
  llvm::Value *Cursor;
  /// Whether the general loop is to look for a copy here. With null it always
  /// is.
  llvm::Value *Looks;
  /// The number that a step's cursor is made from, or null.
  llvm::Value *Index;
};

llvm::SmallVector<PinPlace, 0> placePins(llvm::Function &F,
                                         const CursorWeb &Web);

} // namespace calltailor
