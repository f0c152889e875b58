// A writable object leads to frozen data by two loads, in a function that is no machine. Two objects share a copy, one
// that gets other data runs with that, and a frozen one still counts as a whole.
// RUN: %cc -O2 %s %jit -o %t && env CALLTAILOR_JIT=eager,log %t 2>&1 | FileCheck %s --implicit-check-not=calltailor:
// RUN: %t hot
// A link finds nothing left to embed.
// RUN: %cc -O2 -flto=thin -S %s -o - | FileCheck %s --check-prefix=LINK
// LINK: define {{.*}}.state.tailored.general(
// LINK-NOT: "calltailor-jit"
// LINK-SAME: {{$}}
// CHECK-COUNT-2: calltailor: 'apply' with filter->... = {{.*}} compiled in
// CHECK: calltailor: 'apply' with filter = {{.*}} compiled in
#include "expect.h"
#include <calltailor/jit.h>

struct Design {
  const int *taps;
};
struct Filter {
  const struct Design *design;
  int gain;
};
static int unknown;

NOINLINE static int apply([[jit_specialize]] const struct Filter *filter, const int *samples, int count) {
  const int *taps = filter->design->taps;
  int sum = 0;
  unknown = !FOLDED(taps[0]) + !FOLDED(filter->gain);
  for (int at = 0; taps[at] != 0; ++at)
    sum += taps[at] * samples[at % count];
  return sum * filter->gain;
}

int main(int count, char **arguments) {
  int samples[] = {1, 10, 100}, length = OPAQUE(3);
  struct Design design = {calltailor_freeze((int[]){1, 2, 3, 0}, 16)};
  struct Filter one = {&design, 1}, two = {&design, 2};
  for (int round = 0; count > 1 && round < 100000; ++round)
    apply(OPAQUE(&one), samples, length);
  calltailor_jit_wait();
  EXPECT(apply(OPAQUE(&one), samples, length) == 321 && unknown == 1);
  EXPECT(apply(OPAQUE(&two), samples, length) == 642 && unknown == 1);
  // The compiler sees these objects, and still leaves them to run time.
  static struct Filter global;
  global = two;
  EXPECT(apply(&global, samples, length) == 642 && unknown == 1);
  EXPECT(apply(&(struct Filter){&design, 3}, samples, length) == 963 && unknown == 1);
  design.taps = calltailor_freeze((int[]){7, 0}, 8);
  EXPECT(apply(OPAQUE(&two), samples, length) == 14);
  two.design = calltailor_freeze(&design, sizeof design);
  EXPECT(apply(calltailor_freeze(&two, sizeof two), samples, length) == 14 && (count > 1 || unknown == 0));
}
