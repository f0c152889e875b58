// What relies on forced inlining still gets it: a call that only a constant removes, and must_specialize beside it.
// RUN: %cc -O2 %s -o %t && %t
// RUN: %cc -O2 -DMUST %s -o %t && %t
// RUN: %cc -O2 -c %s -o %t.o %says "'large' specialized"
#include "expect.h"

#define FOUR(step) step step step step
#define FORCED __attribute__((always_inline)) static inline
void missing(void);
static volatile int port;

FORCED int large(int x, [[always_specialize]] int mode, int even) {
  if (even & 1)
    missing();
  FOUR(FOUR(FOUR(FOUR(port = x++;))))
  return mode + even;
}
NOINLINE static int twice(int x, [[always_specialize]] int mode) { return large(x, mode, 2) + large(x * x, mode, 4); }

#ifdef MUST
NOINLINE static int strict([[must_specialize]] int n) { return n + port * 0; }
static int wrapper(int x, int mode, int n) { return large(x, mode, 0) + strict(n); }
static int helper(int x, int n) { return FOUR(FOUR(FOUR((port = x) * 0 +))) strict(n); }
FORCED int small(int x, [[always_specialize]] int mode) { return helper(x, 7) + mode; }
#endif

int main(int count, char **) {
  EXPECT(twice(count, 0) + twice(count, 1) == 14);
#ifdef MUST
  int sum = wrapper(count, count, 2) + wrapper(count, count, 3) + small(count, 1);
#pragma unroll
  for (int i = 0; i < 4; ++i)
    sum += large(count, i, 0) + strict(i);
  EXPECT(sum == 27);
#endif
}
