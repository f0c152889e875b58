// OutlineHandlers.h: makes a function of each handler, and lets the decoder
// call it. It takes the live values, and returns those that it defines with the
// number of the way out.
// Invariant: the function acts as before, whatever the handlers are.
#pragma once

#include "llvm-passes/evaluate/CursorMoves.h"

namespace calltailor {

/// Returns the new functions. The blocks that only they need go from \p F.
llvm::SmallVector<llvm::Function *> outlineHandlers(llvm::Function &F,
                                                    const CursorMoves &Own,
                                                    bool All,
                                                    const llvm::Twine &Name);

/// Whether \p F is such a function, or a copy of one.
bool isHandler(const llvm::Function &F);

} // namespace calltailor
