// A field that equals the start of one array may be the end of another.
// RUN: clang -O2 -std=gnu2x -w %include %s -o %t && %t > %t.plain
// RUN: %cc -O2 %s -o %t && %t | diff - %t.plain
// RUN: %cc -O2 -c %s -o %t.o %says "'back' not specialized: the argument for parameter 'c' is not a constant"
#include "expect.h"
volatile int one = 1;
const char first[4] = "abcd", second[4] = "xy";
struct it {
  const char *p;
  int n;
};
NOINLINE int back([[clang::always_specialize]] struct it *c) {
  int r = 0;
  do
    r = r * 3 + *--c->p;
  while (*c->p != 'a');
  return r;
}
NOINLINE int go(struct it *c) { return c->p == second ? back(c) + 1000000 : back(c); }
int main(void) {
  struct it c = {first + 4 * one};
  printf("%d\n", go(&c));
}
