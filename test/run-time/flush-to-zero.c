// A copy leaves subnormal numbers to the processor, which the program may have told to take them for zero.
// LLVM 19's SCCP folds them whatever the function's attributes say.
// UNSUPPORTED: llvm-19
// RUN: %cc -O2 %s %jit -o %t && %t
#include "expect.h"
#include <pmmintrin.h>

static volatile union {
  float real;
  unsigned bits;
} result;

NOINLINE int square([[jit_specialize]] float x) { return result.real = x * x, FOLDED(x); }
NOINLINE int enlarge([[jit_specialize]] float x) { return result.real = x * 1e30f, FOLDED(x); }
NOINLINE int isPositive([[jit_specialize]] float x) { return result.bits = x > 0, FOLDED(x); }

static int isZero(void) { return result.bits == 0; }

int main(void) {
  for (int flushes = 0; flushes < 2; ++flushes) {
    _MM_SET_FLUSH_ZERO_MODE(flushes ? _MM_FLUSH_ZERO_ON : _MM_FLUSH_ZERO_OFF);
    _MM_SET_DENORMALS_ZERO_MODE(flushes ? _MM_DENORMALS_ZERO_ON : _MM_DENORMALS_ZERO_OFF);
    EXPECT(square(OPAQUE(1e-20f)) && isZero() == flushes);
    EXPECT(enlarge(OPAQUE(1e-40f)) && isZero() == flushes);
    EXPECT(isPositive(OPAQUE(1e-40f)) && isZero() == flushes);
  }
}
