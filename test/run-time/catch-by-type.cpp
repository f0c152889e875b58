// A copy catches by type.
// RUN: %cxx -O2 %s %jit -o %t && %t && %cxx -O2 -fno-pic -no-pie %s %jit -o %t && %t
#include "expect.h"
#include <stdexcept>

NOINLINE static void check(int x) {
  if (x < 0)
    throw std::runtime_error("negative");
}
NOINLINE static int divide(int x, [[jit_specialize]] int by) try {
  check(x);
  return x / by;
} catch (const std::exception &) {
  return FOLDED(by) ? -1 : -2;
}

int main() { EXPECT(divide(OPAQUE(9), OPAQUE(3)) == 3 && divide(OPAQUE(-1), OPAQUE(3)) == -1); }
