// A recursion tests its list on entry only, guaranteed tail calls stay so, and the budget bounds the product.
// RUN: %cc -O2 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %cc -O2 -g %s -o %t && %t
// RUN: %cc -O0 %s -o %t && %t
// RUN: %cc -O2 %s -o %t %arg-max-clones=3 2>&1 | grep max-clones && %t
// CHECK: define {{.*}}@descend.tailored
// CHECK-NOT: call {{.*}}@descend(
#include "expect.h"

NOINLINE long descend(int left, [[always_specialize(2, 4)]] int step) {
  return left ? descend(left - 1, step) * 2 / OPAQUE(2) + step : 0;
}
NOINLINE long spin(long left, [[always_specialize(0, 1)]] int odd) {
  if (left == 0)
    return odd;
  __attribute__((musttail)) return spin(left - 1, OPAQUE(!odd));
}
NOINLINE int cube([[always_specialize(1, 2, 3)]] int x, [[always_specialize(1, 2, 3)]] int y) { return x * 10 + y; }
static long (*volatile entry)(int, int) = descend;

int main(void) {
  EXPECT(entry(5, 4) == 20 && entry(5, 7) == 35 && spin(OPAQUE(5000001), OPAQUE(0)) == 1);
  for (int i = 0; i < 25; ++i)
    EXPECT(cube(OPAQUE(i / 5), OPAQUE(i % 5)) == i / 5 * 10 + i % 5);
}
