// EntryTest.h: puts the look-up of a run-time copy in front of a function.
//
//   f(x, by) { ... }   =>   f(x, by) {
//                             for (entry in site.table[hash(by)])
//                               if (entry.key == by) goto entry.code;
//                             if ((countdown -= cost) < 0) goto f.miss;
//                             goto f.general;
//                           }
//
// Invariant: the test has the symbol, and every way out of it is a call with
// the same arguments: a tail call if the calling convention allows one.
// common/JitSite.h has its data.
#pragma once

#include "llvm-passes/embed/Extract.h"

namespace calltailor {

/// Whether the back end gets a guaranteed, indirect tail call of \p F right.
bool canBeJumpedTo(const llvm::Function &F);

/// Gives the symbol of \p F to a new function that has no body yet.
llvm::Function &splitOffSymbol(llvm::Function &F);

/// Returns its site. See createSite for the last two. Calls run \p General,
/// unless a link has constants for them: those run a copy of \p ForLink.
llvm::GlobalVariable &buildEntryTest(llvm::Function &Test,
                                     llvm::Function &General,
                                     llvm::Function *ForLink,
                                     const Extract &Carried,
                                     const MaybeRefusal &Why);

/// The general body behind \p F, if that is such a test.
llvm::Function *generalBodyBehind(const llvm::Function &F);

/// Drops what was inferred from the body of \p F, which does not hold of code
/// that counts and jumps to a copy.
void allowJumps(llvm::Function &F);

} // namespace calltailor
