// A recursion that no constant data ends is not unfolded.
// RUN: %cc -O2 %s -o %t && %t | FileCheck %s --match-full-lines
// RUN: test $(llvm-objdump -d %t | grep -c 'call.*printf') -le 8
// RUN: %cc -O2 -c %s -o %t.o %says "'rec' specialized"
// CHECK: aa
// CHECK-NEXT: 2
// CHECK-NEXT: 2
#include "expect.h"
struct M {
  const char *fmt;
  int mode;
};
NOINLINE static void show([[always_specialize]] int mode) { printf("%d\n", mode); }
NOINLINE static void rec([[always_specialize]] struct M *m, int n) {
  if (n == 0) {
    puts(m->fmt);
    m->mode = 2;
    return;
  }
  rec(m, n - 1);
  printf("%d\n", m->mode);
}
int main(int c, char **) {
  struct M m = {"aa", 1};
  rec(&m, c + 1);
}
