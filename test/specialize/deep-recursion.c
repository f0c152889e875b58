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
// With its constant, the product would become a shift and the sum a difference.
NOINLINE static unsigned scaled(long left, [[always_specialize]] unsigned by) {
  return left ? by * scaled(left - 1, by) : 1;
}
NOINLINE static long sum(long left, [[always_specialize]] long sign) {
  return left ? sign * left + sum(left - 1, sign) : 0;
}
long pong(long left, long a, long b, long c, long d, long e, long f, [[always_specialize(0, 1)]] int odd);
NOINLINE long ping(long left, long a, long b, long c, long d, long e, long f, [[always_specialize(0, 1)]] int odd) {
  return left ? pong(left - 1, b, c, d, e, f, a + odd, left % 3) : a + b + c + d + e + f;
}
NOINLINE long pong(long left, long a, long b, long c, long d, long e, long f, int odd) {
  return left ? ping(left - 1, b, c, d, e, f, a + odd, left % 3) : a + b + c + d + e + f;
}
int main(void) {
  EXPECT(scaled(OPAQUE(Depth), 2) == 0 && sum(OPAQUE(Depth), -1) == -(Depth + 1L) * Depth / 2);
  EXPECT(ping(OPAQUE(Depth), 0, 0, 0, 0, 0, 0, OPAQUE(1)) == Depth);
  EXPECT(listed(OPAQUE(Depth), OPAQUE(1)) == 2 * Depth && toggled(OPAQUE(Depth), 0) == 2 * Depth && !general);
  EXPECT(wide(OPAQUE(Depth), 0, 0, 0, 0, 0, 0, OPAQUE(1)) == Depth);
  long total = 0;
  stepped(&total, OPAQUE(Depth), (struct Step){0}, OPAQUE(1));
  EXPECT(total == Depth);
}
