// An object is not taken to be reached through one argument alone if another leads to it by way of a stack slot.
// RUN: clang -O2 -std=gnu2x -w %include %s -o %t && %t > %t.plain
// RUN: %cc -O2 %s -o %t && %t | diff - %t.plain
// RUN: %cc -O2 -c %s -o %t.o %says "'ex' has a loop evaluated"
#include "expect.h"
volatile int one = 1;
struct vm {
  const char *pc;
  int m[2];
};
NOINLINE static int ex([[clang::always_specialize]] struct vm *v, int *o) {
  int r = 0;
  while (*v->pc) {
    r = r * 3 + 100 / v->m[1] + *v->pc++;
    *o = 5;
  }
  return r;
}
__attribute__((optnone, noinline)) int main(void) {
  struct vm v = {"ab", {2, 2}};
start:; /* after a label clang emits no lifetime markers */
  int *o = &v.m[one];
  printf("%d\n", ex(&v, o));
}
