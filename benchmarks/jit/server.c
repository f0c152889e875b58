// A server with 100,000 small programs and two threads. With an argument, nine in ten requests go to eight programs.
// Prints a checksum and the time of all, compiles included. With -DWAITS the time is that of the longest visit to the
// library in which the kernel did not give the core to another thread.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include "../libraries/driver.h"

#include <calltailor/jit.h>
#include <pthread.h>
#include <sys/resource.h>

enum { PROGRAMS = 100000, STEPS = 24, THREADS = 2, REQUESTS = 6000000 };
struct Step {
  unsigned char op, to, from, skip;
};
static const struct Step *programs[PROGRAMS];
static int some_are_hot;
static double longest;

#ifdef WAITS
static long preemptions(void) {
  struct rusage own;
  getrusage(RUSAGE_THREAD, &own);
  return own.ru_nivcsw;
}

// NOLINTBEGIN(bugprone-reserved-identifier)
#define TIMED(name)                                                                                                    \
  void *__real_##name(void *, void *, void *, void *, void *);                                                         \
  void *__wrap_##name(void *a, void *b, void *c, void *d, void *e) {                                                   \
    long before = preemptions();                                                                                       \
    double start = seconds_now();                                                                                      \
    void *code = __real_##name(a, b, c, d, e);                                                                         \
    double took = seconds_now() - start;                                                                               \
    if (took > longest && preemptions() == before)                                                                     \
      longest = took;                                                                                                  \
    return code;                                                                                                       \
  }
TIMED(calltailor_jit_look_up)
TIMED(calltailor_jit_poll)
// NOLINTEND(bugprone-reserved-identifier)
#endif

__attribute__((noinline)) static unsigned run(CALLTAILOR_JIT_SPECIALIZE const struct Step *step, unsigned *r) {
  for (;; ++step)
    switch (step->op) {
    case 1: r[step->to] += r[step->from]; break;
    case 2: r[step->to] ^= r[step->from] >> 3; break;
    case 3: r[step->to] *= r[step->from] | 1; break;
    case 4: step += r[step->from] & 0x70 ? 0 : step->skip; break;
    default: return r[0];
    }
}

// Cold requests miss the cache, so a third as many take as long.
static void *serve(void *result) {
  uint64_t sum = *(uint64_t *)result, choice = sum;
  for (unsigned request = 0; request < REQUESTS / (some_are_hot ? 1 : 3); ++request) {
    choice = mix(choice, request);
    unsigned r[4] = {request, request + 1, request * 3, 7};
    sum += run(programs[(choice >> 20) % (some_are_hot && choice % 10 ? 8 : PROGRAMS)], r);
  }
  *(uint64_t *)result = sum;
  return NULL;
}

int main(int count, char **arguments) {
  some_are_hot = count > 1;
  for (int index = 0; index < PROGRAMS; ++index) {
    struct Step steps[STEPS + 4] = {0};
    for (int at = 0; at < STEPS; ++at)
      steps[at] = (struct Step){1 + next_random() % 10 / 3, next_random() % 4, next_random() % 4, next_random() % 3};
    programs[index] = calltailor_freeze(steps, sizeof steps);
  }
  pthread_t threads[THREADS];
  uint64_t sums[THREADS], sum = 0;
  double start = seconds_now();
  for (int index = 0; index < THREADS; ++index)
    sums[index] = index + 1, pthread_create(&threads[index], NULL, serve, &sums[index]);
  for (int index = 0; index < THREADS; ++index)
    pthread_join(threads[index], NULL), sum += sums[index];
  printf("%016llx %.6f\n", (unsigned long long)sum, longest > 0 ? longest : seconds_now() - start);
}
