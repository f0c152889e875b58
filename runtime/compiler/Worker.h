// Worker.h: the process that has LLVM, and serves one request after the other.
#pragma once

#include "common/JitChannel.h"

#include <string>

namespace calltailor::jit {

/// The engines are in \p Folder. It returns when it has been idle for long, or
/// leaves a request to the next worker since that needs another LLVM.
void work(Channel &With, const std::string &Folder);

} // namespace calltailor::jit
