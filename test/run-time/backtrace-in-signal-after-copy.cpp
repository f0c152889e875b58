// A sampling profiler calls backtrace in a signal handler, which takes no lock with glibc 2.36 and libgcc 12. That a
// copy exists must not turn it into a deadlock when the signal interrupts a throw.
// UNSUPPORTED: unmarked
// RUN: %cxx -O2 %s %jit -o %t && env CALLTAILOR_JIT=off timeout 20 %t && timeout 20 %t
#include "expect.h"
#include <execinfo.h>
#include <signal.h>
#include <sys/time.h>

NOINLINE static int divide(int x, [[jit_specialize]] int by) { return x / by; }
NOINLINE static void fail() { throw 1; }

static volatile sig_atomic_t samples;
static void sample(int) {
  void *frames[4];
  backtrace(frames, 4);
  samples = samples + 1;
}

int main() {
  EXPECT(divide(100, OPAQUE(7)) == 14);
  sample(0); // The first call loads the unwinder.
  signal(SIGALRM, sample);
  itimerval often{{0, 200}, {0, 200}};
  setitimer(ITIMER_REAL, &often, nullptr);
  while (samples < 3000)
    try {
      fail();
    } catch (int) {
    }
}
