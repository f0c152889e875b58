// A field is known past a store of another type only for loads that cannot see that store.
// RUN: %cxx -O2 %s -o %t && %t | FileCheck %s --match-full-lines
// RUN: %cxx -O2 -c %s -o %t.o %says "specialized: b = {...}"
// CHECK: 47
#include <new>
#include "expect.h"
NOINLINE static int f([[always_specialize]] unsigned char *b, [[always_specialize]] int k, int i) {
  long h = *std::launder((long *)b);
  new (b + 4 * (i & 3)) int(42);
  return h + *std::launder((int *)(b + 4 * k));
}
int main(int c, char **) {
  alignas(8) unsigned char b[16];
  new (b) long(5);
  printf("%d\n", f(b, 0, c - 1));
}
