// Runtime.h: what the library does for a call that has found no copy. Each of
// these takes the lock itself, if it needs it.
// Invariant: unless the settings say eager, a call never waits, allocates or
// asks the dynamic linker, and errno and the signal mask stay as they are.
#pragma once

#include "runtime/library/Scheduler.h"

namespace calltailor::jit {

class Runtime : public Scheduler {
public:
  /// See LookUpSymbol and PollSymbol.
  void *lookUp(Site &At, uint64_t *Key);
  void *poll(Site &At, uint64_t *Key, Site *Rest, uint64_t *RestKey,
             Progress &Call);

  /// See EnterSymbol and RecordSymbol.
  void *enter(Machine &In, uint64_t *Key);
  void record(Machine &In, uint64_t Context, uint32_t Event, uint64_t Value);

  /// Returns once no key waits.
  void wait();

private:
  bool sample(SiteRecord &Of, uint64_t Hot);
  void endSample(SiteRecord &Of);
  bool admits(Site &At, const uint64_t *Key);
  uint64_t identify(Site &At, uint64_t *Key);
  uint32_t thresholdOf(const Site &At) const;
  void count(Site &At, uint64_t *Key, uint64_t Weight);
  void *compileNow(Site &At, uint64_t *Key);
  Copy *enqueue(Site &At, const uint64_t *Key, uint64_t Hash);
  void complainOnce(Site &At, const uint64_t *Key, Complaint Which,
                    const char *Why, const char *Subject = nullptr);
};

} // namespace calltailor::jit
