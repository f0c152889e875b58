// A cold call keeps its data from a copy, and a marked number gets one all the same.
// RUN: %cc -O2 %s -o %t -Rpass=calltailor -Rpass-missed=calltailor -fno-caret-diagnostics 2>&1 | sort -t: -k2n | FileCheck %s
// RUN: %t
// With a profile, what it never ran is cold too.
// RUN: %cc -O2 -fprofile-instr-generate %s -o %t && env LLVM_PROFILE_FILE=%t.raw %t && llvm-profdata merge %t.raw -o %t.counts
// RUN: %cc -O2 -fprofile-instr-use=%t.counts %s -o %t -Rpass=calltailor -Rpass-missed=calltailor 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PROFILE
#include "expect.h"

NOINLINE int apply([[always_specialize]] const char *steps, int x) {
  for (; *steps; ++steps)
    x = *steps == '+' ? x + 1 : *steps == '*' ? x * 3 : x / 2;
  return x;
}
NOINLINE int divide(int x, [[always_specialize]] int by) { return FOLDED(by) ? x / by : -1; }

// CHECK: :[[@LINE+1]]:{{.*}} the call is cold, and a copy for its data would make the program larger
__attribute__((cold)) NOINLINE int seldom(int x) { return apply("+*/", x); }
// CHECK: :[[@LINE+1]]:{{.*}} 'divide' specialized: by = 3
__attribute__((cold)) NOINLINE int third(int x) { return divide(x, 3); }

int main(int count, char **) {
  if (count > 7) {
    // CHECK: :[[@LINE+1]]:{{.*}} the call is cold
    printf("%d", apply("**+", count));
    abort();
  }
  int sum = 0;
  if (__builtin_expect(count == 1, 0))
    // CHECK: :[[@LINE+1]]:{{.*}} the call is cold
    sum = apply("++*", count);
  if (count == 3)
    // CHECK: :[[@LINE+2]]:{{.*}} 'apply' has a loop evaluated
    // PROFILE-DAG: :[[@LINE+1]]:{{.*}} the call is cold
    sum = apply("*+*", count);
  for (int i = 0; i < 100000; ++i)
    // CHECK: :[[@LINE+2]]:{{.*}} 'apply' has a loop evaluated
    // PROFILE-DAG: :[[@LINE+1]]:{{.*}} 'apply' has a loop evaluated
    sum += apply("+/+", OPAQUE(3));
  EXPECT(sum == 300009 && seldom(count) == 3 && third(count * 6) == 2);
}
