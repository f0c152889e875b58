// A call that is forced inline is specialized and checked first, and inlined afterwards.
// RUN: %cxx -O2 %s -o %t && %t && llvm-nm %t | not grep known
// RUN: %cxx -O0 %s -o %t && %t && llvm-objdump -d %t | not grep 'call.*known'
// RUN: not %cxx -O2 -DWRONG -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: not %cxx -O2 -DWRONG -DINDIRECT -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: error: parameter 'n' of 'known(int)' must be specialized
#include "expect.h"

static int known([[must_specialize]] int n) { return FOLDED(n) ? n : -1; }
int main(int count, char **) {
  int sum = 0;
#ifdef INDIRECT
  int (*through)(int) = known;
  [[clang::always_inline]] sum += through(count);
#elif defined(WRONG)
  [[clang::always_inline]] sum += known(count);
#endif
  [[clang::always_inline]] sum += known(3) + known(4);
  EXPECT(sum == 7);
}
