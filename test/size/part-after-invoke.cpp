// The part that is set aside begins where a call that may throw has returned, and uses its result.
// DEFINE: %{build} = %cxx -Oz -ffunction-sections -flto=thin -c %s
// DEFINE: %{join} = %link -Os -flto=thin -Wl,--gc-sections -static-libgcc %t.library.o %t.main.o -lstdc++ -o %t
// RUN: %{build} -o %t.library.o
// RUN: %{build} -DKINDS='"ii"' -DSUM=3 -o %t.main.o && %{join} && %t && llvm-nm %t | not grep tf3
// RUN: %{build} -DKINDS='"id"' -DSUM=31 -o %t.main.o && %{join} && %t
// RUN: %{build} -DKINDS='"qd"' -DSUM=31 -o %t.main.o && %{join} && %t
#include "expect.h"

#define TIMES4(x) x x x x

long sum([[always_specialize]] const char *kinds, const long *values);
int next(long value);

#ifndef KINDS
volatile long zero, one = 1;

struct Guard {
  ~Guard() { one = 1; }
};

long sum(const char *kinds, const long *values) {
  long total = 0;
  for (; *kinds; ++kinds, ++values) {
    if (*kinds == 'q') {
      total += (long)((__float128)*values / (__float128)one);
    } else if (*kinds == 'd') {
      const Guard guard;
      total += (long)(next(*values) * 1.5);
    } else {
      total += *values;
    }
    TIMES4(TIMES4(TIMES4(TIMES4(total += zero;))))
    TIMES4(TIMES4(TIMES4(TIMES4(total += zero + zero;))))
    TIMES4(TIMES4(TIMES4(TIMES4(total ^= zero;))))
  }
  return total;
}
#else
NOINLINE int next(long value) {
  if (value < 0)
    throw 1;
  return (int)value * 10;
}

int main() {
  const long values[] = {OPAQUE(1), OPAQUE(2)};
  EXPECT(sum(KINDS, values) == SUM);
}
#endif
