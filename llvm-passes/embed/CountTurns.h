// CountTurns.h: lets the loops of a general body count their turns.
//
//   for (;;) { ... }   =>   left = countdown;
//                           for (;;) {
//                             if (--left < 0) {
//                               if (code = poll(...)) return code(live values);
//                               left = countdown;
//                             } ... }
//                           countdown = left;
//
// Invariant: apart from the countdown, the function does what it did.
#pragma once

#include "llvm-passes/embed/Polls.h"

namespace calltailor {

/// For a general body. \p Marked has its key, and \p RestSite may be null. \p
/// Callees count too.
void countAndPoll(llvm::Function &General, const Polls &Where,
                  const llvm::Function &Marked, llvm::GlobalVariable &Site,
                  llvm::GlobalVariable *RestSite,
                  const llvm::SetVector<llvm::Function *> &Callees,
                  Host &Client);

/// These have no polls. Their turns go to the next poll, or call that misses.
void countTurns(const llvm::SetVector<llvm::Function *> &Callees, Host &Client);

} // namespace calltailor
