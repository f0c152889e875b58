// One declaration sends a plain sin loop to SLEEF, four lanes at a time.
//   clang-22 -O2 -mavx2 -fplugin=calltailor-22.so sleef.c -lsleef -lm
// -DBY_HAND calls SLEEF explicitly instead, for comparison.
#include <calltailor/attributes.h>
#include <math.h>
#include <sleef.h>
#include <stdio.h>
#include <time.h>

CALLTAILOR_IMPLEMENT_LIBC(double, sin, (double), Sleef_sin_u10, Sleef_sind4_u10);

enum { Count = 4096, Passes = 1000 };
static double in[Count], out[Count];

__attribute__((noinline)) void sines(double *restrict to, const double *from, int count) {
#ifdef BY_HAND
  for (int i = 0; i < count; i += 4)
    _mm256_storeu_pd(to + i, Sleef_sind4_u10(_mm256_loadu_pd(from + i)));
#else
  for (int i = 0; i < count; ++i)
    to[i] = sin(from[i]);
#endif
}

int main(void) {
  for (int i = 0; i < Count; ++i)
    in[i] = i * 1237 % Count * (10.0 / Count);
  const clock_t start = clock();
  double sum = 0;
  for (int pass = 0; pass < Passes; ++pass) {
    sines(out, in, Count);
    sum += out[pass];
  }
  printf("%.6f %.6f\n", sum, (double)(clock() - start) / CLOCKS_PER_SEC);
}
