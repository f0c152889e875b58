// ByteTests.h: a test of one byte against a constant set, such as a character
// class, becomes a comparison or a single look-up.
//
//   set[c >> 3] & 1 << (c & 7)     =>     c - '0' < 10     or     table[c]
//
// Invariant: a test is replaced only if it folds for all 256 bytes.
#pragma once

#include "llvm/IR/Function.h"

namespace calltailor {

void tabulateByteTests(llvm::Function &F);

} // namespace calltailor
