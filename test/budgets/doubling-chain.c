// Functions that each stay within their budget cannot together make copies without bound.
// RUN: %cc -O2 %arg-max-clones=32 %s -o %t 2>&1 | FileCheck %s && %t
// RUN: test $(llvm-nm %t | grep -c tailored) -le 300
// CHECK: run its general body: the copies in this module have asked for {{[0-9]+}} more; raise {{.*}}max-clones
#include "expect.h"

NOINLINE static long f0(long x, [[always_specialize]] long k) { return x + k; }
#define LINK(name, next)                                                                                               \
  NOINLINE static long name(long x, [[always_specialize]] long k) { return next(x, 2 * k) + next(x, 2 * k + 1); }
// clang-format off
LINK(f1, f0) LINK(f2, f1) LINK(f3, f2) LINK(f4, f3) LINK(f5, f4) LINK(f6, f5) LINK(f7, f6) LINK(f8, f7) LINK(f9, f8)
LINK(f10, f9) LINK(f11, f10) LINK(f12, f11) LINK(f13, f12) LINK(f14, f13) LINK(f15, f14) LINK(f16, f15)
int main(void) { EXPECT(f16(OPAQUE(0), 0) == 65536L * 65535 / 2); }
