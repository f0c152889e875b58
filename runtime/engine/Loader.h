// Loader.h: links the object file of a copy into the process, with LLJIT.
// Invariant: its pages are writable while it is linked and executable after,
// and all that was registered for it ends with it.
#pragma once

#include "runtime/engine/Debuggers.h"
#include "runtime/engine/Symbols.h"

#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"

namespace llvm::orc {
class JITDylib;
class LLJIT;
} // namespace llvm::orc

namespace calltailor::jit {

class LoadedCopy {
public:
  LoadedCopy(llvm::orc::LLJIT &Jit, llvm::orc::JITDylib &Library)
      : Jit(Jit), Library(Library) {}
  LoadedCopy(const LoadedCopy &) = delete;
  ~LoadedCopy();

  void *Code = nullptr;
  /// The memory that it holds.
  size_t Bytes = 0;
  std::optional<DebuggerEntry> Visible;

private:
  friend class Loader;
  void registerFrames(void *Section, const Symbols &Program);

  llvm::orc::LLJIT &Jit;
  llvm::orc::JITDylib &Library;
  void *Frames = nullptr;
  llvm::SmallVector<void (*)(void *), 2> Deregistrations;
};

/// It must never be destroyed.
class Loader {
public:
  static llvm::Expected<Loader *>
  create(llvm::orc::JITTargetMachineBuilder Target);

  /// \p Entry is the name of the copy, and no other has had it.
  llvm::Expected<std::unique_ptr<LoadedCopy>> load(llvm::MemoryBufferRef Object,
                                                   llvm::StringRef Entry,
                                                   const Symbols &Program);

private:
  llvm::orc::LLJIT *Jit = nullptr;
  /// Of the link that is going on.
  SectionAddresses Sections;
  size_t LinkedBytes = 0;
  std::string Failure;
};

} // namespace calltailor::jit
