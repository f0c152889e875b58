// Gate.h: the one place that says what may be done to a function.
// Invariant: each transformation lists the properties that it copes with, so a
// new property stops all of them until it is listed.
#pragma once

#include "llvm-passes/support/FunctionProperties.h"

namespace calltailor {

enum class Transformation : uint8_t {
  /// Make a second body, which the first may call.
  Duplicate,
  /// Send calls to a second body, or inline it as LLVM would.
  Bypass,
  /// The same for a copy that takes other arguments, and gets a switch for each
  /// computed goto.
  Specialize,
  /// Let the body run in a frame of its own, behind a call that hands the
  /// arguments on.
  Forward,
  /// Replace the body by the test of its value lists.
  TestLists,
  /// Put the look-up of a run-time copy in front of the body.
  TestEntry,
  /// Carry the body as bitcode, for copies at run time.
  Embed,
  /// Inline the body so that the evaluator can go into it.
  Enter,
  /// Move the body into a function that it shares with its copies.
  Merge,
  /// Let another function finish a run of the body, with the same objects.
  Outline,
  /// Let other functions run parts of the body, with the same objects.
  Share,
  /// Replace the body by one block for each of the solver's states.
  Evaluate,
  /// Take from the body what a call does through a pointer. A client that does
  /// so for an inexact one must then Bypass it.
  Summarize,
};

/// Why \p What may not be done to the function, if it may not.
MaybeRefusal whyNot(Transformation What, const FunctionProperties &Has);
inline MaybeRefusal whyNot(Transformation What, const llvm::Function &F) {
  return whyNot(What, FunctionProperties(F));
}

} // namespace calltailor
