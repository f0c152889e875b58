// A callee may read before the pointer that it gets, directly or through another copy.
// RUN: %cc -O0 %s -o %t && %t
// RUN: %cc -O2 %s -o %t && %t
// RUN: %cc -O2 -c %s -o %t.o %says "'idOf' specialized"
#include "expect.h"
#include <stddef.h>

struct Inner {
  const char *name;
  long count;
};
struct Outer {
  long id;
  struct Inner inner;
};
NOINLINE static int at([[always_specialize]] const int *p, int index) { return p[index]; }
NOINLINE static long idOf([[always_specialize]] const struct Inner *p) {
  return ((const struct Outer *)((const char *)p - offsetof(struct Outer, inner)))->id + p->count;
}
NOINLINE static long use([[always_specialize]] const struct Inner *p) { return idOf(p) + p->name[0]; }
int main(void) {
  int values[4] = {OPAQUE(41), 2, 3, 4};
  struct Outer outer = {OPAQUE(1000), {"a", 2}};
  EXPECT(at(values + 1, OPAQUE(-1)) == 41 && use(&outer.inner) == 1099);
}
