// NumberLabels.h: lets a function be copied although its labels get out, as
// they do into direct-threaded code. Each label becomes a byte of one array:
//
//   op->label = &&add;            op->label = labels + 3;
//   goto *op->label;        =>    switch (op->label - labels)
//                                 case 3: goto add;
//
// Invariant: labels are still distinct addresses in the program, with constant
// differences, and each leads where it did.
#pragma once

#include "llvm/IR/Function.h"

namespace calltailor {

/// Does nothing to a function whose labels stay in its own tables, or may be
/// those of a body in another file.
void numberLabels(llvm::Function &F);

} // namespace calltailor
