// Linked.h: the project as a link with LTO sees it, where constant data can
// reach a function in another file.
#pragma once

#include "suggest/Facts.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace calltailor {

/// One unit of all files, with only those calls that pass data to a function
/// for which \p IsOpen holds. It has no unit if there is nothing to link.
Project linkedProject(const Project &Whole,
                      llvm::function_ref<bool(const FunctionFacts &)> IsOpen);

} // namespace calltailor
