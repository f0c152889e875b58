// Compiler.h: lets threads take turns at the engines. Each function is called
// with the library's lock, and gives it up while an engine runs.
// Invariant: no engine runs while the process forks, or once it has begun to
// destroy LLVM's variables.
#pragma once

#include "runtime/library/CopyCache.h"
#include "runtime/library/EngineLoader.h"
#include "runtime/library/EngineStack.h"
#include "runtime/library/Log.h"

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace calltailor::jit {

using Lock = std::unique_lock<std::mutex>;

class Compiler {
public:
  /// \p AtExit must call stop.
  Compiler(void (*AtExit)(), const Settings &Wishes)
      : Folder(ownFolder()), AtExit(AtExit), Wishes(Wishes) {}

  bool isFree() const { return !IsBusy && Forks == 0; }
  /// Returns whether the turn may have come, and not only too much time passed.
  bool waitForTurn(Lock &Held);

  /// Why no copy will ever be made for \p At. Empty if one may.
  std::string whyNever(const Site &At) const;

  struct Outcome {
    /// Without code after a failure.
    Copy Made;
    std::string Message;
    /// Whether some of what it has read was released meanwhile.
    bool IsStale = false;
    /// The first is 0 if the engine was there already.
    std::chrono::microseconds Loading{}, Compiling{};
  };
  /// It must be free. It is so again afterwards, and has held the lock since.
  Outcome compile(Lock &Held, FrozenMemory &Memory, const Site &At,
                  const uint64_t *Key);

  void discard(const Copy &Unused);
  /// Frees what is discarded, now or at the end of the running compile.
  void collect(Lock &Held);

  void stop(Lock &Held);
  void beforeFork(Lock &Held);
  void afterFork(bool IsChild);

private:
  using Clock = std::chrono::steady_clock;

  bool takeTurn(Lock &Held, const std::function<void()> &Work);
  void renewExitHandler();

  const std::string Folder;
  void (*const AtExit)();
  const Settings &Wishes;
  EngineStack Stack;
  std::map<uint64_t, LoadedEngine> Engines;

  /// The engine that made each copy, until the copy is discarded.
  std::map<void *, const EngineInterface *> Makers, Discarded;
  size_t Bytes = 0;

  bool IsBusy = false;
  unsigned Forks = 0, ExitHandlers = 0;
  Clock::time_point BusySince;
  std::condition_variable Changed;
  /// Why no engine may run any more.
  std::string Stopped;
};

} // namespace calltailor::jit
