// With the check option, a call whose copy assumes something false says so and aborts. Here functions lie about
// what they write.
// DEFINE: %{fails} = not --crash %t
// RUN: clang -O2 -std=gnu2x -DLIARS -w %include -c %s -o %t.liars.o
// RUN: %cc -O2 %s %t.liars.o -lm -o %t && %t compared
// RUN: %cc -O2 %arg-check %s %t.liars.o -lm -o %t && %t nothing
// RUN: %{fails} compared 2>&1 | FileCheck %s --check-prefix=COMPARED
// RUN: %{fails} object 2>&1 | FileCheck %s --check-prefix=OBJECT
// RUN: %{fails} aligned 2>&1 | FileCheck %s --check-prefix=ALIGNED
// RUN: %{fails} initialized 2>&1 | FileCheck %s --check-prefix=INITIALIZED
// RUN: %cc -O2 -flto %arg-check -c %s -o %t.o && %link -O2 %t.o %t.liars.o -lm -o %t && %t nothing
// RUN: %{fails} compared 2>&1 | FileCheck %s --check-prefix=COMPARED
// RUN: %cc -O0 %arg-check %s %t.liars.o -lm -o %t && %t nothing
// RUN: %{fails} value 2>&1 | FileCheck %s --check-prefix=VALUE
// RUN: %{fails} object 2>&1 | FileCheck %s --check-prefix=OBJECT
// RUN: not %cc %arg-check=1 -c %s -o %t.o 2>&1 | grep "invalid value '1' for calltailor option 'check'"
// UNSUPPORTED: checked
#include "expect.h"
#include <math.h>

struct Shape {
  int kind, size;
};
#ifdef LIARS
int peek(struct Shape *shape) { return ++shape->kind; }
int look(struct Shape *shape) { return ++shape->kind; }
int glance(int *number) { return ++*number; }
#else
__attribute__((pure)) int peek(struct Shape *), look(__attribute__((noescape)) struct Shape *);
__attribute__((pure)) int glance(__attribute__((noescape)) int *);

NOINLINE static int area([[always_specialize]] const struct Shape *shape) {
  return shape->kind == 1 ? shape->size * shape->size : shape->size;
}
NOINLINE static int twice([[always_specialize]] int n) { return 2 * n; }

NOINLINE int compared(struct Shape *shape) {
  if (shape->kind != 1)
    return 0;
  const int seen = peek(shape);
  // COMPARED: check failed for the call of 'area' at {{.*}}check.c:[[#@LINE+1]]: its copy assumes other contents for parameter 'shape'
  return seen ? area(shape) : 1;
}
NOINLINE int aligned(__attribute__((align_value(64))) struct Shape *shape) {
  // ALIGNED: check failed for the call of 'area' at {{.*}}check.c:[[#@LINE+1]]: its copy assumes other alignment for parameter 'shape'
  return shape->kind == 1 ? area(shape) : 0;
}
NOINLINE static int object(void) {
  struct Shape shape = {1, 3};
  // OBJECT: check failed for the call of 'area' at {{.*}}check.c:[[#@LINE+1]]: its copy assumes other contents
  return look(&shape) ? area(&shape) : 0;
}
NOINLINE int initialized(int other) {
  struct Shape shapes[4] = {{1, 3}, {2, 4}, {3, 5}, {4, 6}};
  if (other)
    return printf("%p", (void *)shapes);
  // INITIALIZED: check failed for the call of 'area' at {{.*}}check.c:[[#@LINE+1]]: its copy assumes other contents
  return look(shapes) ? area(shapes) : 0;
}
NOINLINE static double scale([[always_specialize]] double factor, double x) { return factor * x; }
NOINLINE static int value(void) {
  int number = 4;
  // VALUE: check failed for the call of 'twice' at {{.*}}check.c:[[#@LINE+1]]: its copy assumes other contents for parameter 'n'
  return glance(&number) ? twice(number + 1) : 0;
}

int main(int, char **words) {
  static _Alignas(64) struct Shape shapes[] = {{1, 3}, {1, 3}};
  struct Shape honest = {1, 5};
  double plus = 0.0, minus = -0.0; // Either is their minimum.
  EXPECT(scale(fmin(plus, minus), OPAQUE(1)) + scale(fmax(minus, plus), OPAQUE(1)) == 0);
  if (words[1][0] == 'i')
    return initialized(OPAQUE(0));
  EXPECT(area(&honest) == 25 && aligned(OPAQUE(&shapes[0])) == 9);
  switch (words[1][0]) {
  case 'c': EXPECT(compared(OPAQUE(&shapes[0])) == 9); break; // The copy has not seen the write.
  case 'a': OPAQUE(aligned(OPAQUE(&shapes[1]))); break;
  case 'o': OPAQUE(object()); break;
  case 'v': OPAQUE(value()); break;
  default: break;
  }
}
#endif
