// Launch.h: makes the channel and the compiler's process. That takes
// milliseconds on a busy machine, so a thread does it, which then ends. The
// caller holds the library's lock.
// Invariant: that thread takes no signal, has no descriptor of the program, and
// is unknown to the C library.
#pragma once

#include "common/JitChannel.h"

namespace calltailor::jit {

class Launch {
public:
  /// The channel will replace the pages of \p Place. \p Variable is the
  /// compiler's environment, or null.
  void begin(const char *Path, const char *Variable, Channel &Place);
  bool hasBegun() const { return Memory != nullptr; }
  bool isRunning() const { return Thread != 0; }
  void wait() const;

  struct Failure {
    const char *What;
    /// 0 if the compiler runs.
    int Error;
  };
  /// Waits for the thread, and is then ready to begin again.
  Failure end();

private:
  static int runThread(void *Self);
  static int detach(void *Self);
  static int runCompiler(void *Self);
  bool mapChannel();

  const char *Arguments[3], *Environment[3];
  Channel *Shared;
  char *Memory;
  size_t MemorySize;
  int Descriptor, Error;
  bool HasChannel;
  /// The kernel clears it when the thread ends.
  std::atomic<int> Thread;
};

} // namespace calltailor::jit
