// A copy uses only the extensions that the program's processor has, though its compiler may run on a better one.
// RUN: %cc -O2 %s %jit -o %t && env CALLTAILOR_JIT=eager timeout 120 valgrind -q --error-exitcode=1 %t
// RUN: rm -rf %t.d && env CALLTAILOR_JIT=eager,dump=%t.d GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2 %t
// RUN: llvm-dis %t.d/scale.jit.1.bc -o - | FileCheck %s
// CHECK: "target-features"="{{[^"]*}}+sse4.2,{{[^"]*}}-avx2,
#include "expect.h"

enum { Count = 256 };
long from[Count], to[Count];

NOINLINE static bool scale([[jit_specialize]] long factor) {
  for (int i = 0; i < Count; ++i)
    to[i] = (from[i] >> 3) * factor;
  return FOLDED(factor);
}

int main(void) {
  for (int i = 0; i < Count; ++i)
    from[i] = OPAQUE(8 * i);
  EXPECT(scale(OPAQUE(1234567)) && to[Count - 1] == (Count - 1) * 1234567L);
}
