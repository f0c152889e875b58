// A function that only computes may be called in a signal handler, with any value. A mark must not change that.
// RUN: %cc -O2 -pthread %s %jit -o %t && timeout 20 %t && env CALLTAILOR_JIT=hot=1 timeout 20 %t
#include "expect.h"
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

NOINLINE static unsigned bucket(unsigned hash, [[jit_specialize]] unsigned size) { return hash % size; }

static volatile sig_atomic_t ticks, last;
static void tick(int) { last = bucket(1000003, ticks + 2), ++ticks; }
static void *nothing(void *) { return nullptr; }

int main() {
  pthread_t other; // From its first thread on, a process takes the allocator's locks.
  pthread_create(&other, nullptr, nothing, nullptr);
  pthread_join(other, nullptr);
  signal(SIGALRM, tick);
  for (int turn = 0; turn < 40; ++turn) {
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 500}, nullptr);
    while (ticks == turn)
      free(OPAQUE(malloc(5000)));
  }
}
