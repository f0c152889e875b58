// The attribute holds for the file that sees it. A link's inliner neither spreads it nor loses it.
// DEFINE: %{both} = %cc -O2 -fno-math-errno $FLAGS -c %s -o %t.o && %cc -O2 -fno-math-errno $FLAGS -c -DEXACT %s -o %t.exact.o
// RUN: %cc -O2 -c -DROUGH %s -o %t.rough.o
// RUN: FLAGS=; %{both} && clang %t.o %t.exact.o %t.rough.o -lm -o %t && %t
// RUN: FLAGS=-flto=thin; %{both} && %link -O2 %t.o %t.exact.o %t.rough.o -lm -o %t && %t
// RUN: FLAGS=-flto; %{both} && %link -O2 %t.o %t.exact.o %t.rough.o -lm -o %t && %t
// RUN: FLAGS='-flto -DFORCED'; %{both} && %link -O2 %t.o %t.exact.o %t.rough.o -lm -o %t && %t
// RUN: FLAGS='-flto=thin -DFORCED'; %{both} && %link -O2 %t.o %t.exact.o %t.rough.o -lm -o %t && %t
#include "expect.h"

double sin(double), cos(double), exactProduct(double), roughProduct(double), roughFromOtherFile(double);
void roughBoth(double, double *, double *);
#ifdef FORCED
__attribute__((always_inline)) double roughProduct(double);
__attribute__((flatten)) int main(void);
#endif

#if defined ROUGH
void roughBoth(double x, double *sine, double *cosine) { *sine = x, *cosine = 1 - x * x / 2; }
#elif defined EXACT
double exactProduct(double x) { return sin(x) * cos(x); }
double roughFromOtherFile(double x) { return roughProduct(x) + 1; }
#else
[[implemented_by(roughBoth)]] void sincos(double, double *, double *);
double roughProduct(double x) { return sin(x) * cos(x); }
int main(void) {
  double sine, cosine, exact = exactProduct(OPAQUE(1.0));
  sincos(OPAQUE(1.0), &sine, &cosine);
  EXPECT(sine * cosine == 0.5 && exact > 0.4546 && exact < 0.4547);
  EXPECT(roughFromOtherFile(OPAQUE(1.0)) == 1.5);
}
#endif
