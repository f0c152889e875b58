// A helper of the implementation reaches the original; the same helper called from elsewhere is served.
// RUN: %cc -O0 -g %s -o %t -lm && %t
// RUN: %cc -O2 -g -fno-math-errno %s -o %t -lm && %t
// RUN: %cc -O2 -flto=thin -fno-math-errno -c %s -o %t.o && clang -flto=thin -fuse-ld=lld %t.o -o %t -lm && %t
#include "expect.h"
#include <math.h>

NOINLINE static double helper(double x) { return cbrt(x); }
static double shifted(double x) { return helper(x) + 100; }
double cbrt(double) __attribute__((implemented_by(shifted)));

static double (*volatile realFloor)(double) = floor;
static double loudFloor(double x) { return realFloor(x) + 1000; }
double floor(double) __attribute__((implemented_by(loudFloor)));

// Each calls the function that the other implements.
static double ownSin(double x) { return cos(x) * 0 + 1; }
static double ownCos(double x) { return sin(x) * 0 + 2; }
double sin(double) __attribute__((implemented_by(ownSin)));
double cos(double) __attribute__((implemented_by(ownCos)));

static int checked(int n);
__attribute__((implemented_by(checked))) int factorial(int n) { return n ? n * factorial(n - 1) : 1; }
static int checked(int n) { return n < 0 ? -1 : factorial(n); }

int main(void) {
  EXPECT(cbrt(OPAQUE(8.0)) == 102 && helper(OPAQUE(8.0)) == 102 && floor(OPAQUE(2.5)) == 1002);
  EXPECT(OPAQUE(&cbrt) == shifted && sin(OPAQUE(1.0)) == 1 && cos(OPAQUE(1.0)) == 2);
  EXPECT(factorial(OPAQUE(4)) == 24 && factorial(OPAQUE(-4)) == -1 && OPAQUE(&factorial)(-2) == -1);
}
