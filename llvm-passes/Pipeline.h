// Pipeline.h: where each pass runs, and under which name.
#pragma once

#include "llvm/IR/PassManager.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace calltailor {

/// Adds the passes to every pipeline that \p Builder makes, unless another
/// calltailor library has done so.
void registerPasses(llvm::PassBuilder &Builder);

/// Adds the step that protects fresh marks from the optimizer. A front end puts
/// it right after the pass that makes them.
void addProtection(llvm::ModulePassManager &Passes);

} // namespace calltailor
