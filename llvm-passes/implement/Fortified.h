// Fortified.h: lets the calls that _FORTIFY_SOURCE has renamed reach an
// implementation.
//
//   __memcpy_chk(to, from, n, room)
//     =>  n <= room ? memcpy(to, from, n) : __memcpy_chk(to, from, n, room)
//
// Invariant: the library's checking function still gets every call that would
// fail.
#pragma once

#include "llvm-passes/implement/Replacement.h"

namespace calltailor {

/// \p F is the function that \p R implements.
void splitFortifiedCalls(llvm::Function &F, const Replacement &R);

/// Warns if a call is left whose check could not be made here.
void reportFortifiedCalls(llvm::Module &M, const Replacement &R);

} // namespace calltailor
