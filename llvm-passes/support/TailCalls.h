// TailCalls.h: the calls that LLVM's TailCallElim could turn into jumps.
#pragma once

#include "llvm/IR/Instructions.h"

#include <optional>

namespace calltailor {

/// A call after which its function only returns, in one of the three ways that
/// TailCallElim knows: the call's result, that result combined with Other by
/// Accumulator, or Other alone.
struct TailCall {
  llvm::CallInst *Call;
  llvm::Instruction *Accumulator = nullptr;
  llvm::Value *Other = nullptr;

  bool returnsLike(const TailCall &That) const {
    if (Accumulator && That.Accumulator)
      return Accumulator->isSameOperationAs(That.Accumulator) &&
             (!llvm::isa<llvm::CallBase>(Accumulator) ||
              Accumulator->getOperand(2) == That.Accumulator->getOperand(2));
    return Accumulator == That.Accumulator && !Other == !That.Other;
  }
};

std::optional<TailCall> asTailCall(llvm::CallBase &Any);

/// The back end finds a tail call only one block before the return, and
/// inlining puts more between them. Gives each such call a return of its own.
void returnAfterTailCalls(llvm::Function &F);

/// With a constant for its other operand, InstCombine may have turned a sum or
/// product of the result of \p Call into a form that TailCallElim does not
/// know. Turns it back, and returns whether it had to.
bool restoreAccumulator(llvm::CallBase &Call);

} // namespace calltailor
