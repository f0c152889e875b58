// A recursion that -O2 turns into a loop stays a loop when it runs through several copies, and stays specialized.
// RUN: %cc -O2 -g %s -o %t && ulimit -s 1024 && %t
// RUN: %cc -O1 %s -o %t && ulimit -s 1024 && %t
#include "expect.h"

enum { Depth = 3000000 };
static int general;
NOINLINE long listed(long left, [[always_specialize(0, 1)]] int odd) {
  general += !FOLDED(odd);
  return left ? (odd ? 3 : 1) + listed(left - 1, left & 1) : 0;
}
NOINLINE static long toggled(long left, [[always_specialize]] int odd) {
  general += !FOLDED(odd);
  return left ? (odd ? 3 : 1) + toggled(left - 1, !odd) : 0;
}
// With so many arguments, a tail call of another function would need a new frame.
NOINLINE long wide(long left, long a, long b, long c, long d, long e, long f, [[always_specialize(0, 1)]] int odd) {
  return left ? wide(left - 1, b, c, d, e, f, a + odd, left % 3) : a + b + c + d + e + f;
}
struct Step {
  long by, unused[3];
};
NOINLINE void stepped(long *sum, long left, struct Step step, [[always_specialize(0, 1)]] int odd) {
  if (!left)
    return;
  *sum += step.by + odd;
  stepped(sum, left - 1, (struct Step){step.by ^ 1}, left & 1);
}
int main(void) {
  EXPECT(listed(OPAQUE(Depth), OPAQUE(1)) == 2 * Depth && toggled(OPAQUE(Depth), 0) == 2 * Depth && !general);
  EXPECT(wide(OPAQUE(Depth), 0, 0, 0, 0, 0, 0, OPAQUE(1)) == Depth);
  long sum = 0;
  stepped(&sum, OPAQUE(Depth), (struct Step){0}, OPAQUE(1));
  EXPECT(sum == Depth);
}
