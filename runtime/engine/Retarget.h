// Retarget.h: lets a copy use the processor that it runs on.
// Invariant: it passes arguments as the program does, and rounds as its general
// body does.
#pragma once

#include "llvm/IR/Module.h"

namespace calltailor::jit {

/// \p Features are those of the request.
void retargetToHost(llvm::Module &M, uint64_t Features);

/// The general body calls the C library for sin or pow. With a constant
/// argument, LLVM would fold or rewrite the call and change the last bit.
void keepMathCalls(llvm::Module &M);

} // namespace calltailor::jit
