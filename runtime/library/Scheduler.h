// Scheduler.h: takes the keys that wait through the compiler, one at a time. It
// has no thread: each call that comes by does one short step. The caller holds
// the library's lock and has blocked signals, unless a function says otherwise.
// Invariant: whatever fails, the key gets its general body, and the log says
// why.
#pragma once

#include "runtime/library/CompilerProcess.h"
#include "runtime/library/Copies.h"
#include "runtime/library/Counts.h"
#include "runtime/library/Settings.h"

namespace calltailor::jit {

/// The refusals that the log has only once for each site.
enum class Complaint : uint8_t { Refused, NotFrozen, NoCompiler, NoRoom };

class Scheduler {
public:
  /// Does what is due. It reads only sites of the library of \p Caller, which
  /// is sure to be loaded. With null, all are, and it may wait.
  void step(const SiteRecord *Caller);
  /// Starts the compiler now, and never again. Returns why it cannot, or null.
  const char *startForGood();

  /// The next three need no lock.
  bool isBusy() const { return IsBusy.load(std::memory_order_relaxed); }
  bool awaitsProgram() const { return Process.awaitsProgram(); }
  /// Whether the compiler has failed, and is not to be tried for now.
  bool isResting() const;

  /// What a thread that waits for a step is to sleep on.
  const void *bell() const { return Process.channel(); }
  /// Why the last try of the compiler has failed, or null.
  const char *failure() const { return Failure; }
  void complain(SiteRecord &About, const uint64_t *Key, Complaint Which,
                const char *Why, const char *Subject = nullptr);

  Settings Wishes;
  FrozenMemory Memory;
  Copies Store;
  Counts Heat;
  CompilerProcess Process;

private:
  void converse(Channel &With, const SiteRecord *Caller);
  void finish(Channel &With);
  void refuseSite(SiteRecord &For, const char *Why);
  void beginNext(const SiteRecord *Caller);
  bool ensureCompiler(bool MayWait);
  void rest(const char *Why, bool ForGood);
  void drop(Copy &Unwanted);

  std::atomic<bool> IsBusy = false;
  /// The request is being given up, since its library has stopped calling.
  bool Declines = false;
  uint64_t AnsweredAt = 0;

  bool MayStart = true;
  unsigned Losses = 0;
  const char *Failure = nullptr;
  std::atomic<uint64_t> RestsUntil = 0;
};

} // namespace calltailor::jit
