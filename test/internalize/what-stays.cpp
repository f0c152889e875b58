// A symbol that is still needed becomes a wrapper, and a body that teaches nothing gets no duplicate.
// RUN: %cxx -O2 %arg-internalize=all -S -emit-llvm %s -o - -Rpass-missed=calltailor-internalize 2> %t.log \
// RUN:   | FileCheck %s --implicit-check-not=__internal_noisy --implicit-check-not=__internal_hook
// RUN: FileCheck %s --check-prefix=WHY < %t.log
// RUN: %cxx -O2 %arg-internalize=off -S -emit-llvm %s -o - | not grep __internal_
// RUN: %cxx -O2 -g %arg-internalize=all %s -o %t && %t
// WHY-DAG: 'noisy' not internalized: its callers would learn nothing
// WHY-DAG: 'hook' not internalized: the linker may replace its definition
#include "expect.h"

extern "C" {
// CHECK: define linkonce_odr {{.*}}@digest({{.*}} comdat
// CHECK-NEXT: call {{.*}}@__internal_digest(
// CHECK-NEXT: ret
[[internalize]] NOINLINE inline unsigned digest(const char *text) {
  unsigned hash = 0;
  while (*text)
    hash = (hash ^ *text++) * 0x01000193 + (hash >> 7) + hash / 5;
  return hash;
}
NOINLINE inline int noisy() noexcept { return rand() * 0 + 1; }
__attribute__((weak)) int hook() { return 2; }
}
int main() { EXPECT(OPAQUE(&digest)("a") == digest(OPAQUE(&"a"[0])) && noisy() + hook() == 3); }
