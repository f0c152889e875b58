// Rounding.h: the operations whose result depends on how the processor rounds,
// and the cases in which it does not.
#pragma once

#include "llvm/IR/Instruction.h"

namespace calltailor {

/// Whether the rounding mode, or a wider type, could change the result of \p I.
bool rounds(const llvm::Instruction &I);

/// The result of such an instruction for these operands, if it is the same
/// however it is rounded. Otherwise null.
llvm::Constant *foldIfExact(const llvm::Instruction &I,
                            llvm::ArrayRef<llvm::Constant *> Operands);

/// Whether \p F computes on the x87, which keeps results in a wider type.
bool hasExcessPrecision(const llvm::Function &F);

} // namespace calltailor
