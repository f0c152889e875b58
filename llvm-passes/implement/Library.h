// Library.h: what the optimizer knows of the C library, and the forms that a
// call of such a function can take by the time it is replaced.
#pragma once

#include "llvm/IR/Instruction.h"

namespace calltailor {

/// What a function or intrinsic does, whatever its width: "sin" for sinf and
/// for llvm.sin.v4f64, "memcpy", "ctpop". Empty for a function of the user's
/// own.
llvm::StringRef operationOf(const llvm::Function &F);
/// The same for a call or an frem.
llvm::StringRef operationOf(const llvm::Instruction &I);

bool isMathOperation(llvm::StringRef Operation);
/// memcpy, memmove and memset, which the back end expands when they are small.
bool isBulkOperation(llvm::StringRef Operation);
/// Whether the optimizer makes up calls of it out of loops and comparisons.
bool isIdiom(llvm::StringRef Operation);

/// The operands that a function for this operation would take.
llvm::SmallVector<llvm::Value *, 3> operandsOf(llvm::Instruction &I);

} // namespace calltailor
