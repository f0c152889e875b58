// A few long calls make a key hot, wherever their loop is. Counting leaves loops to the vectorizer.
// RUN: %cc -O2 %s %jit -o %t && %t
// RUN: %cc -O2 -flto=thin -c %s -o %t.o && %link -O2 -flto=thin %t.o %jit -o %t && %t
// RUN: %cc -O2 -c %s -o %t.o -Rpass=loop-vectorize 2>&1 | FileCheck %s
#include "expect.h"
#include <calltailor/jit.h>

static bool isCopy;
NOINLINE long inner(long turns, long by) {
  long sum = 0;
  for (long turn = 0; turn < turns; ++turn)
    sum += (sum + turn) / by % 5;
  return isCopy = FOLDED(by), sum;
}
NOINLINE static long between(long turns, long by) { return inner(turns, by) + 1; }
NOINLINE static long outer(long turns, [[jit_specialize]] long by) { return between(turns, by) + 1; }
NOINLINE static long both(long times, long turns, [[jit_specialize]] long by) {
  long sum = 0;
  while (times-- > 0)
    sum += inner(turns + times, by);
  return sum;
}

void addTo(int *cells, size_t count, [[jit_specialize]] int amount) {
  // CHECK: [[@LINE+1]]:{{.*}} vectorized loop
  for (unsigned index = 0; index < count; ++index)
    cells[index] += amount;
}

int main(void) {
  const long first = outer(OPAQUE(50000), OPAQUE(7));
  for (int call = 0; call < 30; ++call)
    EXPECT(outer(OPAQUE(50000), OPAQUE(7)) == first);
  calltailor_jit_wait();
  EXPECT(outer(OPAQUE(50000), OPAQUE(7)) == first && isCopy);

  const long second = both(OPAQUE(3), OPAQUE(20000), OPAQUE(9));
  for (int call = 0; call < 30; ++call)
    EXPECT(both(OPAQUE(3), OPAQUE(20000), OPAQUE(9)) == second);
  calltailor_jit_wait();
  EXPECT(both(OPAQUE(3), OPAQUE(20000), OPAQUE(9)) == second && isCopy);
}
