// A copy obeys fesetround as its general body does, whenever the mode changes. To nearest, constants still fold.
// DEFINE: %{compare} = %s %jit -lm -o %t && %log %t > %t.copies 2> %t.log && env CALLTAILOR_JIT=off %t | diff - %t.copies
// RUN: %cc -O2 %{compare} && FileCheck %s < %t.log && %t exact
// RUN: %cc -O3 -fno-math-errno -msse4.1 %{compare} && FileCheck %s < %t.log
// RUN: %cc -O0 %{compare} && FileCheck %s < %t.log
// CHECK-COUNT-11: compiled in
#include "expect.h"
#include <calltailor/jit.h>
#include <fenv.h>
#include <math.h>

typedef float Two __attribute__((vector_size(8)));
typedef double Eight __attribute__((vector_size(64)));

NOINLINE static double whole([[jit_specialize]] double x) {
  return rint(x) + nearbyint(x) * 10 + (double)lrint(x) * 100;
}
NOINLINE static double third([[jit_specialize]] int n) { return n / 3.0 + sqrt(n); }
NOINLINE static float narrow([[jit_specialize]] long n, [[jit_specialize]] double x) { return (float)n - (float)x; }
NOINLINE static double zero([[jit_specialize]] double x, [[jit_specialize]] double y) { return x - y; }
NOINLINE static double wide([[jit_specialize]] int n) {
  const Two two = (Two){1, 2} / (float)n;
  const Eight eight = (Eight){1, 2, 3, 4, 5, 6, 7, 8} / (double)n;
  return (double)(1.0L / n - 0.14L) + (double)((__float128)1 / n - 0.14) + (_Float16)1 / (_Float16)n + two[1] +
         eight[7];
}
NOINLINE static double sum([[jit_specialize]] const double *terms, double *shares) {
  double total = 0;
  for (int i = 0; i < 24; ++i)
    total += shares[i] = terms[i % 3] / (i + 1);
  return total;
}
NOINLINE static double within([[jit_specialize]] double x) {
  static volatile double result;
  const int before = fegetround();
  fesetround(FE_UPWARD);
  if (OPAQUE(1))
    result = x / 3;
  fesetround(before);
  return result;
}
NOINLINE static double signs([[jit_specialize]] long k, double x) { return 1.0 - x * k; }
NOINLINE static double converted([[jit_specialize]] long k, int n) {
  return (double)(n > 0) / k + (double)(((__int128)k << 70) + 1) / 0x1p70 + (_Float16)(short)(k + 2998);
}
NOINLINE static int folds([[jit_specialize]] double x) { return FOLDED((x * 4 + 1) / 3); }
NOINLINE static int foldsExactly([[jit_specialize]] double x) { return puts(""), FOLDED((x * 4 + 1) / 2); }

int main(int count, char **) {
  const double terms[] = {0.1, 0.2, 0.7}, *frozen = calltailor_freeze(terms, sizeof terms);
  const int modes[] = {FE_UPWARD, FE_TONEAREST, FE_DOWNWARD, FE_TOWARDZERO};
  double shares[24];
  for (int i = 0; i < 4; ++i) {
    fesetround(modes[i]);
    printf("%a %a %a %a ", whole(OPAQUE(2.5)), third(OPAQUE(7)), narrow(OPAQUE(16777217L), OPAQUE(0.1)),
           zero(OPAQUE(1.0), OPAQUE(1.0)));
    printf("%a %a %a ", wide(OPAQUE(7)), sum(frozen, shares), within(OPAQUE(1.0)));
    printf("%a %a %a\n", shares[22], signs(OPAQUE(21), OPAQUE(0.7)), converted(OPAQUE(3), OPAQUE(1)));
  }
  fesetround(FE_TONEAREST);
  EXPECT(folds(OPAQUE(1.5)) + foldsExactly(OPAQUE(1.5)) == 2 || count == 1);
}
