// Code that only the optimizer's answer removes names a function that does not exist. No split may keep that code.
// DEFINE: %{build} = %cc -Oz -ffunction-sections %s
// RUN: for ask in '__builtin_constant_p(*values)' '__builtin_object_size(values, 0) < 8' \
// RUN:     '!__builtin_allow_runtime_check("x")'; do \
// RUN:   %{build} -flto=thin -DASK="$ask" -c -o %t.library.o && %{build} -flto=thin -DMAIN -c -o %t.main.o && \
// RUN:   %link -Os -flto=thin -Wl,--gc-sections %t.library.o %t.main.o -o %t && %t && \
// RUN:   %{build} -DASK="$ask" -DMAIN -o %t && %t || exit 1; done
#include "expect.h"

#define TIMES4(x) x x x x

long sum([[always_specialize]] const char *kinds, const long *values);

#ifdef ASK
volatile long zero, one = 1;
void nowhere(void);

long sum(const char *kinds, const long *values) {
  long total = 0;
  for (; *kinds; ++kinds, ++values) {
    int bad = 0;
    if (*kinds == 'w') {
      TIMES4(TIMES4(TIMES4(total += one;)))
      bad = ASK;
    }
    total += *kinds == 'q' ? (long)((__float128)*values / (__float128)one) : *values;
    TIMES4(TIMES4(TIMES4(TIMES4(total += zero;))))
    TIMES4(TIMES4(TIMES4(TIMES4(total += zero + zero;))))
    TIMES4(TIMES4(TIMES4(TIMES4(total ^= zero;))))
    if (bad)
      nowhere();
  }
  return total;
}
#endif

#ifdef MAIN
int main(void) {
  const long values[] = {OPAQUE(1), OPAQUE(2)};
  EXPECT(sum("ii", OPAQUE(&*values)) == 3);
}
#endif
