// What a runaway recursion gives back serves the other calls, and a recursion that ends keeps all its copies.
// RUN: %cc -O0 -w %arg-max-clones=400 %s -o %t && %t
// RUN: %cc -O2 -w %arg-max-clones=400 %s -o %t && %t
#include "expect.h"

NOINLINE static int endless(int left, [[always_specialize]] long seen) {
  return left ? endless(left - 1, 2 * seen) + endless(left - 1, 2 * seen + 1) : FOLDED(seen);
}
NOINLINE static int late([[always_specialize]] int depth) {
  return depth ? late(depth - 1) : endless(OPAQUE(0), -5) * 7;
}
int main(void) {
  EXPECT(endless(OPAQUE(2), 1) == 4 && endless(OPAQUE(6), 1) == 0);
  EXPECT(late(39) == 7);
}
