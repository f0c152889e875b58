// Threads make keys hot, release them, and fork, while another ends the process.
// RUN: %cc -O2 -pthread %s %jit -o %t && for hot in 1 50; do env CALLTAILOR_JIT=hot=$hot timeout 100 %t || exit 1; done
#include "expect.h"
#include <calltailor/jit.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static _Atomic int copies;
static _Thread_local bool isCopy;
NOINLINE static long run([[jit_specialize]] const long *pc, long x) {
  isCopy = FOLDED(*pc);
  for (; *pc; ++pc)
    x = *pc < 0 ? x * -*pc : x + *pc;
  return x;
}

static void serve(long number, long calls) {
  const long *program = calltailor_freeze((long[]){number, -2, 0}, 3 * sizeof(long));
  isCopy = false;
  for (long call = 0; call < calls && !isCopy; ++call)
    EXPECT(run(program, call) == 2 * (call + number));
  copies += isCopy;
  calltailor_release(program);
}
static void *work(void *) {
  for (long number = 1;; ++number)
    serve(number, number % 3 ? 200 : 1L << 40);
}

int main(int count, char **) {
  pthread_t thread;
  for (int index = 0; index < 3; ++index)
    pthread_create(&thread, NULL, work, NULL);
  for (int turn = 0; turn < 5 && count == 1; ++turn) {
    if (fork() == 0)
      serve(7, 1L << 40), exit(0);
    int status = 1;
    EXPECT(wait(&status) > 0 && status == 0);
  }
  while (copies < 10)
    usleep(1000);
}
