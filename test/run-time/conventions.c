// The test at the entry hands the arguments on in every calling convention, and under hardening flags.
// RUN: %cc -w -O2 %s %jit -o %t && %t
// RUN: %cc -w -O0 %s %jit -o %t && %t
// RUN: %cc -w -O2 -fzero-call-used-regs=all-gpr -fstack-protector-all -fcf-protection %s %jit -o %t && %t
#include "expect.h"

#define DIVIDES(name, Type, ...)                                                                                       \
  __attribute__((noinline, __VA_ARGS__)) Type name([[jit_specialize]] int by, Type x) {                                \
    return FOLDED(by) ? x / by : -1;                                                                                   \
  }
DIVIDES(most, int, preserve_most)
DIVIDES(saved, int, no_caller_saved_registers, target("general-regs-only"))
DIVIDES(vector, double, vectorcall)
DIVIDES(registers, long, regcall)
DIVIDES(extended, long double, sysv_abi)
DIVIDES(none, int, preserve_none)

__attribute__((noinline, ms_abi)) long windows([[jit_specialize]] int by, long double x) {
  return FOLDED(by) ? x / by : -1;
}
__attribute__((noinline, preserve_none)) long full([[jit_specialize]] int by, long a, long b, long c, long d, long e,
                                                   long f, long g, long h, long i, long j, long k) {
  return FOLDED(by) ? (a + b + c + d + e + f + g + h + i + j + k) / by : -1;
}

int main(void) {
  for (int round = 0; round < 2; ++round) {
    const int by = OPAQUE(3);
    EXPECT(most(by, 90) == 30 && saved(by, 90) == 30 && vector(by, 90) == 30 && registers(by, 90) == 30);
    EXPECT(extended(by, 90) == 30 && none(by, 90) == 30 && windows(by, 90) == 30);
    EXPECT(full(by, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11) == 22);
  }
}
