// LaunchRows.h: turns the launches of one kernel into the Integers of its
// Annotation::Launches, and says which of them will miss a variant.
#pragma once

#include "clang-plugin/FindLaunches.h"

namespace calltailor {

/// \p AreAll says that the program has no other launch of \p Kernel.
llvm::SmallVector<int64_t, 0>
rowsOf(const clang::FunctionDecl &Kernel,
       llvm::ArrayRef<const FoundLaunch *> Launches, bool AreAll);

/// Why a marked parameter gets no variant at \p Launch, or nothing. \p Launch
/// is null for a use of the kernel's address that leads to none.
std::string whyMissed(const clang::FunctionDecl &Kernel,
                      const FoundLaunch *Launch);

} // namespace calltailor
