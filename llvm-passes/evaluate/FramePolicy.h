// FramePolicy.h: which calls the solver follows into their callee.
// The others stay calls, and may still get a copy of their own.
#pragma once

#include "llvm-passes/analysis/Payoff.h"
#include "llvm-passes/evaluate/Frames.h"
#include "llvm-passes/evaluate/Transfer.h"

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

/// What the solver knows of a call, beside its arguments.
struct Circumstances {
  /// The callee may read a cursor that is known, but lies in an object that is
  /// not followed.
  bool MovesSaved;
  /// Data has chosen the way here, so all that is known is derived from it.
  bool IsSteered;
};

FrameNeed frameNeedOf(llvm::CallBase &Call, llvm::Function &Callee,
                      Transfer &Values, const Frames &Calls, Payoffs &Gains,
                      Circumstances Around);

} // namespace calltailor
