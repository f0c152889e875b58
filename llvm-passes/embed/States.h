// States.h: lets a marked pointer be a writable object that leads to frozen
// data. The rest of the function becomes a marked one, whose key is that data:
//
//   taps = filter->taps;     =>     taps = filter->taps;
//   for (...) ...                   if (!frozen(filter))
//                                     return f.state(filter, [[jit]] taps);
//                                   for (...) ...
//
// Invariant: a copy knows only values that its call has loaded, so it assumes
// nothing of the state.
#pragma once

#include "llvm-passes/evaluate/Remainder.h"

namespace calltailor {

struct StateSplit {
  llvm::Argument *State;
  /// It has one entrance.
  Remainder Rest;
};

/// Nothing if no marked pointer of \p F leads to other data that it works with.
/// \p F goes on doing what it did.
std::optional<StateSplit> splitAtState(llvm::Function &F);

/// \p Site is that of the marked function, and \p Test has the symbol of the
/// rest.
void connectState(const StateSplit &Split, llvm::GlobalVariable &Site,
                  llvm::Function &Test);

} // namespace calltailor
