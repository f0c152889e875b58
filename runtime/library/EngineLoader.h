// EngineLoader.h: opens the engine for an LLVM major from this library's
// folder.
#pragma once

#include "common/JitEngine.h"

#include <string>

namespace calltailor::jit {

struct LoadedEngine {
  const EngineInterface *Functions = nullptr;
  /// Why there is none. Both are empty before the first try.
  std::string Refusal;
};

/// To be asked before the program can change its working directory.
std::string ownFolder();

LoadedEngine loadEngine(const std::string &Folder, uint64_t LLVMMajor);

} // namespace calltailor::jit
