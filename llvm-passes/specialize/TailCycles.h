// TailCycles.h: keeps a recursion that LLVM would turn into a loop a loop.
// LLVM does that only for a function that calls itself, and specializing can
// make a cycle of copies out of it. So their bodies move into one function:
//
//   f.0(n)    { return 1 + f.1(n - 1); }     g(n, which) {
//   f.1(n)    { return 2 + f.0(n - 1); }       x = which ? 2 : 1;
//                                              return x + g(n - 1, !which); }
// Invariant: each function keeps its symbol, signature and meaning.
#pragma once

#include "llvm-passes/support/Stage.h"

namespace calltailor {

/// A marked function, or a copy of it that lacks some of its parameters.
struct Sibling {
  llvm::Function *Body;
  /// For each parameter, its position in the original.
  llvm::SmallVector<unsigned> Positions;
};

/// Returns the functions that changed.
llvm::SmallVector<llvm::Function *>
mergeTailCycles(const Stage &S, llvm::SmallVector<Sibling, 0> Siblings);

} // namespace calltailor
