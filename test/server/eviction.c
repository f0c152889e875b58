// When a function has all the copies that it may have, those that no call comes to give way, and one in use stays.
// RUN: %cc -O0 %s %jit -o %t && env CALLTAILOR_JIT=hot=1 %t
#include "expect.h"
#include <calltailor/jit.h>

NOINLINE static bool isCopy([[jit_specialize]] long n) {
  extern char __executable_start, etext; // NOLINT(bugprone-reserved-identifier)
  const char *code;
  __asm__("lea 0(%%rip), %0" : "=r"(code) : "r"(n));
  return code < &__executable_start || code > &etext;
}

int main(void) {
  for (long n = 0; n < 1100; ++n) {
    while (n > 1000 && !isCopy(OPAQUE(n)))
      EXPECT(isCopy(OPAQUE(0L)));
    isCopy(OPAQUE(n));
    calltailor_jit_wait();
    EXPECT(isCopy(OPAQUE(n)) && isCopy(OPAQUE(0L)));
  }
  EXPECT(!isCopy(OPAQUE(1L)));
}
