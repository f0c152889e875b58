// Commands.h: which files are read, and with which flags.
#pragma once

#include "clang/Tooling/CompilationDatabase.h"
#include "llvm/Support/Error.h"

namespace calltailor {

struct Command {
  clang::tooling::CompileCommand Line;
  bool IsTest;
  /// A further way to build a file. It is read only for the names that rules
  /// would meet.
  bool IsRepeat;
  /// Whether the project's own flags optimize. Line always does.
  bool Optimizes;
};

/// \p Build is a folder, or a compilation database itself.
llvm::Expected<std::unique_ptr<clang::tooling::CompilationDatabase>>
loadDatabase(llvm::StringRef Build);

/// The commands of those \p Files, or else of all files, that are source code.
/// HIP and CUDA get one for each side. They are without the plugin,
/// instrumentation, debug info and precompiled headers that are not needed.
std::vector<Command>
commandsFor(const clang::tooling::CompilationDatabase &Database,
            llvm::ArrayRef<std::string> Files);

} // namespace calltailor
