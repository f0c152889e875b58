// TailCycles.h: keeps a recursion that LLVM would turn into a loop a loop.
// LLVM does that only for a function that calls itself, and specializing can
// make a cycle of copies out of it. So their bodies move into one function:
//
//   f.0(n)    { return 1 + f.1(n - 1); }     g(n, which) {
//   f.1(n)    { return 2 + f.0(n - 1); }       x = which ? 2 : 1;
//                                              return x + g(n - 1, !which); }
// Invariant: each function keeps its symbol, signature and meaning.
#pragma once

#include "llvm-passes/specialize/CopyTable.h"

namespace calltailor {

/// Returns the functions that changed.
llvm::SmallVector<llvm::Function *>
mergeTailCycles(llvm::Module &M, CopyTable &Table, Host &Client);

} // namespace calltailor
