// The compiler or its worker is killed or stopped before and after each message. The program goes on with right results,
// the log says why, and a later key gets its copy.
// RUN: %{own} && %cxx -O2 %s %{with-own} -o %t
// RUN: env CALLTAILOR_JIT=log,hot=1 %t kill worker 2>&1 | FileCheck %s --check-prefix=DIED
// RUN: env CALLTAILOR_JIT=log,hot=1 %t stop worker 2>&1 | FileCheck %s --check-prefix=STOPPED
// RUN: env CALLTAILOR_JIT=log,hot=1 %t kill all 2>&1 | FileCheck %s --check-prefix=ENDED
// RUN: env CALLTAILOR_JIT=log,hot=1 %t stop all 2>&1 | FileCheck %s --check-prefix=SILENT
// DIED-COUNT-5: runs its general body: the compiler has died: Killed
// STOPPED-COUNT-5: runs its general body: the compiler was stopped
// ENDED-COUNT-5: calltailor: the compiler has ended
// SILENT: calltailor: the compiler does not answer
#include "compiler.h"
#include <csignal>

static bool isCopy;
NOINLINE static long scale([[jit_specialize]] const long *by, long x) { return isCopy = FOLDED(*by), *by * x; }

static const long *fresh() {
  static long next = 2;
  return ++next, static_cast<const long *>(calltailor_freeze(&next, sizeof next));
}
static bool call(const long *by) { return EXPECT(scale(by, OPAQUE(3)) == 3 * *by), isCopy; }
static bool getsCopy(const long *by) { return call(by), calltailor_jit_wait(), call(by); }

// Under hot=1, each call answers one message. False if the copy was there before the stage.
static bool reach(int stage, const long *by) {
  for (int step = 0; step <= stage; ++step) {
    if (step % 2 == 1)
      await([] { return channel()->Turn == Channel::Program; });
    else if (call(by))
      return false;
  }
  return true;
}

int main(int, char **arguments) {
  const int signal = std::string(arguments[1]) == "kill" ? SIGKILL : SIGSTOP;
  const bool all = std::string(arguments[2]) == "all", isSlow = all && signal == SIGSTOP;
  EXPECT(getsCopy(fresh()));
  for (int stage = isSlow ? 3 : 0; stage < (isSlow ? 4 : 100); ++stage) {
    const long *by = fresh();
    if (!reach(stage, by))
      break;
    std::vector<int> victims = compilers();
    if (!all)
      std::erase(victims, int(channel()->Owner));
    for (const int victim : victims)
      kill(victim, signal);
    for (int turn = 0; turn < 1000; ++turn)
      call(by);
    calltailor_jit_wait();
    call(by);
    if (isSlow)
      for (const int victim : victims)
        kill(victim, SIGCONT);
    // What was stopped while it had no work is found out by the next key.
    getsCopy(fresh());
    for (const int victim : victims)
      await([&] { return std::ranges::count(compilers(), victim) == 0; });
    EXPECT(getsCopy(fresh()));
  }
}
