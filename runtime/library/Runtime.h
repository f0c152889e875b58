// Runtime.h: the library's state, and what it does for a call that has missed.
// Invariant: whatever fails, the call gets its general body.
#pragma once

#include "runtime/library/Compiler.h"

namespace calltailor::jit {

class Runtime {
public:
  explicit Runtime(void (*AtExit)()) : Turns(AtExit, Asked) {}

  /// The code that a call with \p Key is to run. It takes the lock itself.
  void *lookUp(Site &At, const uint64_t *Key);
  void release(Lock &Held, Arena &Whole);

  const Settings Asked;
  /// It guards all that follows.
  std::mutex Mutex;
  FrozenMemory Memory;
  Compiler Turns;

private:
  void *refuse(const Site &At, const uint64_t *Key, const std::string &Why);
  void *refuseForGood(Site &At, const uint64_t *Key, const std::string &Why);
  void *compile(Lock &Held, Site &At, const uint64_t *Key,
                const std::set<const Arena *> &InKey);
  CopyCache &cacheOf(Site &At);
  void dropUnloadedSites();

  std::map<const Site *, CopyCache> Caches;
};

} // namespace calltailor::jit
