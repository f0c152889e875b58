// TrialMachine.h: a back end for trial compiles. A pipeline does not show its
// own, so this one has only the settings that the module records.
#pragma once

#include "llvm/IR/Module.h"
#include "llvm/Passes/OptimizationLevel.h"
#include "llvm/Target/TargetMachine.h"

namespace calltailor {

/// Null if \p M has no code, or its target no back end.
std::unique_ptr<llvm::TargetMachine> machineFor(llvm::Module &M,
                                                llvm::OptimizationLevel Level);

} // namespace calltailor
