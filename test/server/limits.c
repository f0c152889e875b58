// A compile that passes its limit of time or memory costs its key the copy, and no other key.
// RUN: %cc -O2 %s %jit -o %t
// RUN: env CALLTAILOR_JIT=log,hot=1,max-seconds=2 %t time 2>&1 | FileCheck %s --check-prefix=TIME
// RUN: env CALLTAILOR_JIT=log,hot=1,max-megabytes=300 %t 2>&1 | FileCheck %s --check-prefix=MEMORY
// TIME: 'twice' with n = 1 runs its general body: the compile has passed its limit; raise max-seconds=2
// MEMORY: 'twice' with n = 2 runs its general body: the compile has run out of memory; raise max-megabytes=300
#include "expect.h"
#include <calltailor/jit.h>

NOINLINE static int twice([[jit_specialize]] int n) {
  if (FOLDED(n) && n == 1)
    __asm__ volatile(".rept 30000\n.rept 30000\n.set x, 1\n.endr\n.endr");
  if (FOLDED(n) && n == 2)
    __asm__ volatile(".rept 900000000\nnop\n.endr");
  return FOLDED(n) ? 2 * n : -2 * n;
}
static int whenHot(int n) { return OPAQUE(twice(OPAQUE(n))), calltailor_jit_wait(), twice(OPAQUE(n)); }

int main(int count, char **) { EXPECT(whenHot(3 - count) == -2 * (3 - count) && whenHot(5) == 10); }
