// No copy takes the place of a loop that runs a vector form of a function, since it would call the scalar one.
// RUN: %cc -O2 -fno-math-errno %s %jit -lm -o %t && %t
// RUN: %cc -O2 -fno-math-errno -flto=thin -c %s -o %t.o && %link -O2 -flto=thin %t.o %jit -lm -o %t && %t
// RUN: %cc -O2 -fno-math-errno -DLIBRARY -fveclib=libmvec %s %jit -lm -o %t %remarks && %t
// CHECK: 'direct' is not specialized at run time: its loop can call the vector form of a function, which a copy cannot; move that loop to a noinline function
#include "expect.h"
#include <math.h>

typedef double Two __attribute__((vector_size(16)));

// It has the name of libmvec's own, and a result that no sine has.
Two sinTwo(Two x) asm("_ZGVbN2v_sin");
NOINLINE Two sinTwo(Two x) { return x * 0 + 2; }
#ifndef LIBRARY
[[implemented_by(sinTwo)]] double sin(double);
#endif

double values[64];

static inline __attribute__((always_inline)) void waves(int factor) {
  for (int i = 0; i < 64; ++i)
    values[i] = sin(values[i] * factor);
}
NOINLINE void helper(int factor) { waves(factor); }

NOINLINE void direct([[jit_specialize]] int factor) { waves(factor); }
NOINLINE int indirect([[jit_specialize]] int factor) { return helper(factor), FOLDED(factor); }
NOINLINE int once([[jit_specialize]] int factor) { return *values = sin(*values * factor), FOLDED(factor); }

static int tookVectors(void) { return *(volatile double *)&values[9] == 2; }

int main(void) {
  OPAQUE (&direct)(3);
  EXPECT(tookVectors());
  values[9] = 0;
  EXPECT(OPAQUE(&indirect)(3) && tookVectors());
  EXPECT(OPAQUE(&once)(3));
}
