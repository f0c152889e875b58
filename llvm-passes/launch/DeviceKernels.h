// DeviceKernels.h: gives a marked kernel its variants, in device code.
//
//   kernel(p, n (16, 32))   =>   the same, and kernel.16(p, n), kernel.32(p, n)
//
// Invariant: a variant has the signature and the linkage of its kernel, which
// itself stays as it is. Its launch bounds are the same, or narrower.
#pragma once

#include "llvm-passes/specialize/Engine.h"

namespace calltailor {

/// Returns the new kernels.
llvm::SmallVector<llvm::Function *>
addKernelVariants(llvm::Module &M, Engine &Copies, bool IsLinkedLater);

} // namespace calltailor
