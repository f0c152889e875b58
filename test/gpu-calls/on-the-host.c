// Asked for on a CPU, elimination removes calls through tables and keeps addresses and results.
// RUN: %cc -O1 -g %s -o %t %arg-eliminate-calls=on && %t
// RUN: %cc -O1 -S -emit-llvm %s -o - %arg-eliminate-calls=on | FileCheck %s
// CHECK-LABEL: define {{.*}}@apply(
// CHECK-NOT: call
// CHECK: ret i32
#include "expect.h"

int twice(int x) { return 2 * x; }
static int negate(int x) { return -x; }
static const struct {
  const char *name;
  int (*run)(int);
} table[] = {{"twice", twice}, {"negate", negate}, {"none", 0}};
int apply(int which, int x) { return table[which].run(x); }
int main(void) { EXPECT(apply(OPAQUE(0), 4) == 8 && apply(OPAQUE(1), 4) == -4 && table[OPAQUE(0)].run == twice); }
