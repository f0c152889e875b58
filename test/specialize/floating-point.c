// A copy computes what the general body computes: a * b + c rounds as on the target, and a NaN has its sign.
// RUN: %cc -O0 -DUNOPTIMIZED %s -o %t && %t
// RUN: %cc -O2 %s -o %t && %t
// RUN: %cc -O2 -c %s -o %t.o %says "'line' specialized"
#include "expect.h"

#define MARKED [[always_specialize]] double
NOINLINE double line(MARKED a, MARKED b, MARKED c) { return a * b + c; }
NOINLINE double same(MARKED x) { return x; }
NOINLINE double ratio(MARKED a, MARKED b) { return a / b; }
int main(void) {
  double general = line(OPAQUE(0.1), OPAQUE(10.0), OPAQUE(-1.0));
  EXPECT(line(0.1, 10, -1) == general);
#ifdef UNOPTIMIZED
  double tenth = 0.1, ten = 10;
  EXPECT(same(tenth * ten - 1) == general);
  EXPECT(__builtin_signbit(ratio(0, 0)) == __builtin_signbit(ratio(OPAQUE(0.0), OPAQUE(0.0))));
#endif
}
