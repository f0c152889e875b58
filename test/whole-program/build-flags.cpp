// Copies keep working under common flags, export nothing, and come out the same every time.
// RUN: %cxx -O2 -g -gsplit-dwarf -ffunction-sections -fcf-protection -Wl,--gc-sections %s -o %t && %t
// RUN: %cxx -O2 -fPIC -shared %s -o %t.so && llvm-nm %t.so | grep tailored && llvm-nm -D %t.so | not grep tailored
// RUN: %cxx -O2 -g -c %s -o %t.1.o && %cxx -O2 -g -c %s -o %t.2.o && cmp %t.1.o %t.2.o
// RUN: %cxx -E %s -o %t.ii && %cxx -O2 %t.ii -o %t -Wno-unused-command-line-argument && %t
// RUN: %cxx -O2 -fprofile-generate %s -o %t && env LLVM_PROFILE_FILE=%t.raw %t
// RUN: llvm-profdata merge %t.raw -o %t.profile
// RUN: %cxx -O2 -fprofile-use=%t.profile -S -emit-llvm %s -o - | FileCheck %s
// CHECK-DAG: "function_entry_count", i64 {{(299|300|301)}}}
// CHECK-DAG: "function_entry_count", i64 {{(699|700|701)}}}
#include "expect.h"
#include <calltailor/attributes.h>

NOINLINE inline int divide(int x, CALLTAILOR_SPECIALIZE int by) { return FOLDED(by) ? x / by : -1; }
int main() {
  for (int i = 0; i < OPAQUE(300); ++i)
    EXPECT(divide(OPAQUE(30), 3) == 10);
  for (int i = 0; i < OPAQUE(700); ++i)
    EXPECT(divide(OPAQUE(30), 5) == 6);
}
