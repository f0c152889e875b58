// A timeout handler may siglongjmp out of a function that only computes. If the signal came during a compile, the
// library must still work afterwards: it freezes, and it compiles.
// RUN: %cc -O2 %s %jit -o %t && env CALLTAILOR_JIT=off timeout 50 %t && timeout 50 %t compiled
#include "expect.h"
#include <calltailor/jit.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

static sigjmp_buf prompt;
static void onTimeout(int) { siglongjmp(prompt, 1); }

static volatile long sink;
NOINLINE static void spin([[jit_specialize]] long step) {
  for (;;)
    sink += step;
}
NOINLINE static bool isCopy([[jit_specialize]] long n) { return FOLDED(n); }

int main(int count, char **) {
  signal(SIGALRM, onTimeout);
  if (!sigsetjmp(prompt, 1)) {
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 3000}, nullptr);
    spin(OPAQUE(3L));
  }
  EXPECT(calltailor_freeze("next query", 11) != nullptr);
  for (int call = 0; call < 1000000; ++call)
    sink = isCopy(OPAQUE(5L));
  calltailor_jit_wait();
  EXPECT(isCopy(OPAQUE(5L)) == (count > 1));
}
