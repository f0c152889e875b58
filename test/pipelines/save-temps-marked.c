// Under -save-temps marks hold, and instrumentation is added once.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %cc -O0 -save-temps %s -o zero && ./zero
// RUN: %cc -O2 -save-temps -flto=thin -fuse-ld=lld %s -o thin && ./thin
// RUN: %cc -O2 -save-temps -fsanitize=address -fprofile-instr-generate -fcoverage-mapping %s -o counted && ./counted
// RUN: llvm-profdata show --function=main default.profraw | FileCheck %s
// RUN: llvm-profdata merge default.profraw -o run.profdata && llvm-cov show counted -instr-profile run.profdata | grep unused
// RUN: %cc -O1 -save-temps -fsanitize-coverage=func,trace-pc -S %s -o - | grep -c 'call.*cov_trace_pc' | grep -x 4
// CHECK: Function count: 1
#include "expect.h"

__attribute__((unused)) static int unused(void) { return 0; }
NOINLINE int fast(int x) { return x + 100; }
[[implemented_by(fast)]] int slow(int);
NOINLINE static int known([[always_specialize]] int n, int x) { return FOLDED(n) ? n * x : -1; }
int main(int count, char **) { EXPECT(known(3, count) + known(4, count) + slow(count) == 108); }
