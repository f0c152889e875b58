// JitEngine.h: what the run-time library and its engine agree on. It may change
// with each version, since the two are used together only if theirs are equal.
// It includes nothing of LLVM.
#pragma once

#include "common/JitSite.h"

#include <cstddef>

namespace calltailor::jit {

/// Frozen bytes. A pointer to their end belongs to no other block.
struct Block {
  const char *Begin = nullptr;
  size_t Size = 0;
};

/// The blocks of one arena, by address. They are one object to the program,
/// which may go from one to another by their distance.
struct Blocks {
  const Block *First = nullptr;
  size_t Count = 0;
};

/// The library's side of one compile.
class Request {
public:
  /// The arena that \p Address points into, if any. It stays readable until the
  /// compile ends, and the copy counts as made from it.
  virtual Blocks frozenAt(uint64_t Address) = 0;
  /// Leaves the engine for good, after an error that LLVM cannot return from.
  [[noreturn]] virtual void abandon(const char *Why) = 0;

  const Site *At = nullptr;
  const uint64_t *Key = nullptr;
  /// All frozen memory lies within this.
  Block Reserved;
  bool Explains = false, WritesPerfMap = false;

protected:
  ~Request() = default;
};

struct Compiled {
  /// Null after a failure.
  void *Code = nullptr;
  void *Handle = nullptr;
  /// The memory that the copy holds.
  size_t Bytes = 0;
  /// Why it failed, or else what the copy still interprets, if anything.
  char Message[400] = "";
};

/// One thread at a time calls these, on a large stack.
struct EngineInterface {
  /// This one stays first in every version.
  const char *Version;
  void (*Compile)(Request &, Compiled &);
  void (*Free)(void *Handle);
};

constexpr const char *EngineSymbol = "calltailor_jit_engine";

} // namespace calltailor::jit
