// CompilerProcess.h: starts the compiler, and tells whether it still works.
// The caller holds the library's lock and has blocked signals, unless a
// function says otherwise. Invariant: once it runs, the program has no thread,
// child or descriptor for it, only the channel. No other process gets that, and
// the compiler ends when it is gone.
#pragma once

#include "runtime/library/Launch.h"

namespace calltailor::jit {

/// On a steady clock.
uint64_t milliseconds();

class CompilerProcess {
public:
  /// Notes where it is, before the program can change its folder or
  /// environment.
  void locate();

  /// It does nothing while a start is under way.
  void beginStart();
  bool isStarting() const { return Own && Own->Shared && Start.isRunning(); }
  void awaitStart() const {
    if (isStarting())
      Start.wait();
  }
  /// Waits for the start. Returns why it has failed, or null.
  const char *endStart();
  /// Whether another try would fail as the last has.
  bool cannotRun() const { return CannotRun; }
  /// Why it will not answer, or null. It is then let go.
  const char *whyLost();

  /// Null without a compiler, as in the child of a fork.
  Channel *channel() const {
    return Own && Own->IsConnected ? Own->Shared.load() : nullptr;
  }
  /// It needs no lock.
  bool awaitsProgram() const;

private:
  /// On a page that a fork clears.
  struct Connection {
    /// It stays mapped for good, since calls read it without the lock.
    std::atomic<Channel *> Shared;
    bool IsConnected;
  };

  const char *fail(const char *What, int Error);

  void disconnect();

  Connection *Own = nullptr;
  /// It is that of the parent, for as long as there is no place for a channel.
  Launch Start{};
  char Path[PATH_MAX] = "", LibraryPath[PATH_MAX] = "";
  char Reason[PATH_MAX + 100] = "";
  bool CannotRun = false;
  /// The last ticks that it showed, when that was seen, and for how long since.
  uint32_t SeenTicks = 0;
  uint64_t SeenAt = 0, Silence = 0;
};

} // namespace calltailor::jit
