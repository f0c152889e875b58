// A cursor that never comes round falls back to the plain loop, with a remark.
// RUN: %cc -O2 %s -o %t -Rpass-missed=calltailor 2>&1 | FileCheck %s && %t
// CHECK: 'cycle' keeps a loop over constant data: {{.*}} only copied, because its constant state does not repeat or end soon enough
#include "expect.h"

NOINLINE static long cycle([[always_specialize]] const char *pattern, long turns) {
  long sum = OPAQUE(0);
  for (long i = 0; i < turns; ++i)
    sum = pattern[i % 3] == '+' ? sum + i : sum ^ 1;
  return sum;
}
int main(void) { EXPECT(cycle("+^+", OPAQUE(6)) == 12 && cycle("+++", OPAQUE(1000)) == 499500); }
