// FramePolicy.h: which calls a trace follows into their callee.
// The others stay calls, and may still get a copy of their own.
#pragma once

#include "llvm-passes/analysis/Payoff.h"
#include "llvm-passes/evaluate/Machine.h"

namespace calltailor {

enum class FrameNeed : uint8_t {
  None,
  /// The callee would make of constant data something that the caller uses.
  Useful,
  /// It may move a pointer to constant data. From here on, noinline is
  /// outweighed.
  MayMoveCursor,
  /// The cursor would be lost.
  Steering,
};

FrameNeed frameNeedOf(llvm::CallBase &Call, llvm::Function &Callee,
                      llvm::Value &Result, Machine &Now,
                      const BindingTimes &Times, Payoffs &Gains);

} // namespace calltailor
