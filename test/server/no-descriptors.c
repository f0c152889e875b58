// Where no descriptor is allowed the general body runs, and errno and the signal mask stay. Later the key gets its copy,
// although the program has taken all of its own.
// RUN: %cc -O2 %s %jit -o %t && env CALLTAILOR_JIT=log,hot=1 timeout 60 %t 2>&1 | FileCheck %s
// CHECK: runs its general body: the compiler cannot be started: its channel: Too many open files
// CHECK: compiled in
#include "expect.h"
#include <calltailor/jit.h>
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

NOINLINE static bool isCopy([[jit_specialize]] long n) { return FOLDED(n); }

int main(void) {
  EXPECT(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}) == 0);
  while (dup(1) >= 0)
    ;
  EXPECT(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 64}) == 0);
  errno = EDOM;
  EXPECT(!isCopy(OPAQUE(1)));
  calltailor_jit_wait();
  EXPECT(!isCopy(OPAQUE(1)) && errno == EDOM);
  EXPECT(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}) == 0);
  while (!isCopy(OPAQUE(1)))
    usleep(100);
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  EXPECT(errno == EDOM && !sigismember(&blocked, SIGINT));
}
