// Nor does a frame join a recursion that is mutual or runs through a pointer, if its size is an argument.
// RUN: %cc -O2 %arg-eliminate-calls=on %s -o %t -Rpass-missed=calltailor 2>&1 | FileCheck %s
// RUN: ulimit -s 8192 && %t
// CHECK: 'leaf' not inlined: its stack frame would join each level of a recursion
#include "expect.h"

int leaf(int size) {
  char buffer[size];
  buffer[0] = 1;
  __asm__ volatile("" : : "r"(buffer) : "memory");
  return buffer[0];
}
volatile int last;
int even(int n);
NOINLINE int odd(int n) { return last = even(n); }
NOINLINE int even(int n) { return n ? last = leaf(100000) + odd(n - 1) : 0; }
int (*volatile next)(int);
int pointed(int n) { return n ? last = leaf(100000) + next(n - 1) : 0; }
int main(void) {
  next = pointed;
  EXPECT(even(OPAQUE(1000)) == 1000 && next(1000) == 1000);
}
