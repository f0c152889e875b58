// Under LTO a static vector form stays the one that was named, though another file has a static function of its name.
// RUN: %cc -O2 -flto -c %s -o %t.a.o && %cc -O2 -flto -c -DOTHER %s -o %t.b.o
// RUN: %link -O2 -flto %t.a.o %t.b.o -o %t && %t
// RUN: %cc -O2 -flto=thin -c %s -o %t.a.o && %cc -O2 -flto=thin -c -DOTHER %s -o %t.b.o
// RUN: %link -O2 -flto=thin %t.a.o %t.b.o -o %t && %t
#include "expect.h"

typedef double Two __attribute__((vector_size(16)));
double doubled(double);
#ifdef OTHER
double quickTwice(double x) { return 2 * x; }
static Two wide(Two x) { return 2 * x; }
__attribute__((const, implemented_by(quickTwice, wide))) double twice(double);
double doubled(double x) { return twice(x); }
#else
double quickHalf(double x) { return x / 2; }
static Two wide(Two x) { return x / 2; }
__attribute__((const, implemented_by(quickHalf, wide))) double half(double);

double values[64];
NOINLINE void doubleAll(void) {
  for (int i = 0; i < 64; ++i)
    values[i] = doubled(values[i]);
}
int main(void) {
  values[OPAQUE(5)] = half(OPAQUE(16.0));
  doubleAll();
  EXPECT(values[OPAQUE(5)] == 16);
}
#endif
