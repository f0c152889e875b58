// RUN: %cc -O2 -c %s -o %t.o -Rpass-missed=calltailor 2>&1 | FileCheck %s
// CHECK: 'helper' keeps calling the original: the implementation {{.*}} may call it, and it cannot be copied
int fast(int);
[[implemented_by(fast)]] int slow(int);
__attribute__((weak)) int helper(int x) { return slow(x); }
int fast(int x) { return helper(x) + 1; }
