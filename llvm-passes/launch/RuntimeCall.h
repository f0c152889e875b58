// RuntimeCall.h: a call of the HIP or CUDA runtime, as it looks in IR. A dim3
// takes as many arguments there as the calling convention likes.
#pragma once

#include "common/GPURuntime.h"

#include "llvm/IR/IRBuilder.h"

namespace calltailor {

class RuntimeCall {
public:
  /// Nothing unless it has the types that the runtime's function has.
  static std::optional<RuntimeCall> of(llvm::CallBase &Call);

  /// The rest take the arguments of a function with the callee's type.
  using Arguments = llvm::ArrayRef<llvm::Value *>;
  /// An i64, which is larger than any bound if a side is 0.
  llvm::Value *threads(llvm::IRBuilderBase &Builder, Arguments Args) const;
  /// For a launch.
  llvm::Value *argumentArray(Arguments Args) const;
  llvm::Value *stream(llvm::IRBuilderBase &Builder, Arguments Args) const;
  /// The operands that hold a block which is passed as a dim3.
  auto blockOperands() const { return llvm::seq(1 + Dim3, 1 + 2 * Dim3); }

  llvm::CallBase *Call;
  /// It stays when the call is sent to a wrapper.
  llvm::Function *Callee;
  const gpu::Function *Is;
  /// The operands of each dim3, or 0.
  unsigned Dim3;
};

} // namespace calltailor
