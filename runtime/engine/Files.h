// Files.h: what the engine writes to disk, if the settings ask for it.
#pragma once

#include "runtime/engine/Snapshot.h"

namespace calltailor::jit {

/// Appends the functions of a linked object file to /tmp/perf-PID.map.
void writePerfMap(llvm::StringRef Image, int Process);

/// Writes \p Folder/NAME.bc.
llvm::Error dumpModule(const llvm::Module &M, llvm::StringRef Folder,
                       llvm::StringRef Name);
/// The same for the module of \p Marked, with a function that
/// calls it with the key.
llvm::Error dumpRequest(llvm::Function &Marked, const Key &Known,
                        llvm::StringRef Folder, llvm::StringRef Name);

} // namespace calltailor::jit
