// Copies that call one another are merged only where the work after a call can be done before it.
// RUN: %cc -O2 %s -o %t && %t
// RUN: %cc -O2 -c %s -o %t.o %says "'paths' specialized"
#include "expect.h"

__attribute__((const)) NOINLINE long paths(int n, [[always_specialize]] int side) {
  return n < 2 ? 1 + side : paths(n - 1, !side) + paths(n - 2, !side);
}
// The call that would divide by zero never returns.
NOINLINE long divided(long n, [[always_specialize]] int odd) {
  if (n < 0)
    exit(0);
  if (n > 100)
    return 1;
  long rest = divided(n - 1, !odd);
  return odd ? rest * (1000 / n) : rest + 1000 / n;
}
int main(void) {
  EXPECT(paths(OPAQUE(20), 0) == paths(20, OPAQUE(0)));
  return divided(OPAQUE(5), 1) | 1;
}
