// Commands.h: which files are read, and with which flags.
#pragma once

#include "clang/Tooling/CompilationDatabase.h"
#include "llvm/Support/Error.h"

namespace calltailor {

struct Command {
  clang::tooling::CompileCommand Line;
  bool IsTest;
  /// Whether the project's own flags optimize. Line always does.
  bool Optimizes;
};

/// \p Build is a folder, or a compilation database itself.
llvm::Expected<std::unique_ptr<clang::tooling::CompilationDatabase>>
loadDatabase(llvm::StringRef Build);

/// One command for each of \p Files that is source code, or two for HIP and
/// CUDA. It is without the plugin, instrumentation, debug info and precompiled
/// headers that are not needed.
std::vector<Command>
commandsFor(const clang::tooling::CompilationDatabase &Database,
            llvm::ArrayRef<std::string> Files);

} // namespace calltailor
