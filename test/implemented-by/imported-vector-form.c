// ThinLTO imports a call into a file whose static function has the name of the call's external vector form.
// RUN: %cc -O2 -flto=thin -c %s -o %t.a.o && %cc -O2 -flto=thin -c -DOTHER %s -o %t.b.o
// RUN: %link -O2 -flto=thin %t.a.o %t.b.o -o %t && %t
#include "expect.h"

typedef double Two __attribute__((vector_size(16)));
double doubled(double);
#ifdef OTHER
double quickTwice(double x) { return 2 * x; }
Two wide(Two x) { return 2 * x; }
__attribute__((const, implemented_by(quickTwice, wide))) double twice(double);
double doubled(double x) { return twice(x); }
#else
__attribute__((used)) static Two wide(Two x) { return x / 2; }
double values[64];
NOINLINE void doubleAll(void) {
  for (int i = 0; i < 64; ++i)
    values[i] = doubled(values[i]);
}
int main(void) {
  values[OPAQUE(5)] = 8;
  doubleAll();
  EXPECT(values[OPAQUE(5)] == 16);
}
#endif
