// OwnMemory.h: memory that no other file reads.
#pragma once

#include "llvm/IR/GlobalVariable.h"

namespace calltailor {

bool isPrivate(const llvm::GlobalVariable &Global);

/// Whether \p Object seems to be a node of a static map, such as a launcher
/// keeps its answers about kernels in. What reads the map is not looked at.
bool isInStaticContainer(llvm::Value &Object);

} // namespace calltailor
