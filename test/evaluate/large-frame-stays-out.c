// A helper with a large buffer does not join each level of a recursion that goes through a pointer.
// RUN: %cc -O2 %s -o %t && %t | FileCheck %s --match-full-lines
// RUN: %cc -O2 -c %s -o %t.o %says "'walk' keeps a loop over constant data"
// CHECK: 8895
#include "expect.h"
#include <string.h>
struct C {
  const char *p;
};
int walk(const char *f, int n);
int (*volatile again)(int);
NOINLINE static int step(struct C *c, int n) {
  char b[30000];
  snprintf(b, sizeof b, "%d", n);
  return *c->p++ == 'a' ? strlen(b) : 1;
}
NOINLINE int walk([[always_specialize]] const char *f, int n) {
  struct C c = {f};
  int s = 0;
  while (*c.p)
    s += step(&c, n);
  return n ? s + again(n - 1) : s;
}
int visit(int n) { return walk("ab", n); }
int main(int c, char **) {
  again = visit;
  printf("%d\n", visit(2000));
}
