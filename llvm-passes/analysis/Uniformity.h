// Uniformity.h: proves that a value is the same in all threads of a GPU block.
// LLVM's UniformityAnalysis speaks only of one wave, and a barrier spans
// several.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/Argument.h"

#include <optional>

namespace calltailor {

/// \p OfParameter answers for a function that may yet get more callers, and
/// gives nothing for one whose callers decide.
bool isUniformInBlock(
    llvm::Value &V,
    llvm::function_ref<std::optional<bool>(llvm::Argument &)> OfParameter);

} // namespace calltailor
