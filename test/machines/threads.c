// Threads record, enter and leave copies together, while each keeps releasing a callee of its own.
// RUN: %cc -O2 -pthread %s %jit -o %t && env CALLTAILOR_JIT=hot=50 %t
#include "guest.h"

#include <pthread.h>

static const int *outer;
static _Atomic int sawCopy;

static void *work(void *unused) {
  struct Thread thread = {{outer}};
  for (int round = 1; round <= 30; ++round) {
    thread.functions[1] = CODE(Add, round, Return, 0);
    for (int again = 0; again < 4; ++again) {
      runFor(&thread, 3000);
      EXPECT(thread.sum == 3000 * (round + 2));
      sawCopy |= thread.interpreted == 0;
      if (round % 8 == 1)
        calltailor_jit_wait();
    }
    calltailor_release(thread.functions[1]);
  }
  return NULL;
}

int main(void) {
  outer = CODE(Call, 1, Add, 2, Again, 6, Return, 0);
  pthread_t threads[3];
  for (int index = 0; index < 3; ++index)
    pthread_create(&threads[index], NULL, work, NULL);
  for (int index = 0; index < 3; ++index)
    pthread_join(threads[index], NULL);
  EXPECT(sawCopy || (work(NULL), sawCopy));
}
