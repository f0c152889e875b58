// Recursion that never runs out of constants stops at the budget, with a warning and the right result.
// UNSUPPORTED: sanitized
// RUN: (ulimit -v 2000000; timeout 20 %cc -O2 %s -o %t) 2>&1 | FileCheck %s
// RUN: %t
// CHECK: warning: {{.*}}walk{{.*}}max-clones
#include "expect.h"

NOINLINE long walk(int left, [[always_specialize]] unsigned long path) {
  return left == 0 ? (long)(path & 1) : walk(left - 1, path * 2) + walk(left - 1, path * 2 + 1);
}
int main(void) { EXPECT(walk(OPAQUE(16), 1) == 32768); }
