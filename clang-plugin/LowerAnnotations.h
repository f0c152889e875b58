// LowerAnnotations.h: turns the plugin's annotations into the public IR marks.
// Invariant: afterwards no annotation or anchor of ours is left, those of
// others are untouched, and a module that had none of ours is as it was.
#pragma once

#include "llvm/IR/Module.h"

namespace calltailor {

/// Returns whether the module had any.
bool lowerAnnotations(llvm::Module &M);

} // namespace calltailor
