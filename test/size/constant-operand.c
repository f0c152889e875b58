// The code compiles only once `width` is known. No split may pass that between the parts.
// DEFINE: %{build} = %cc -Oz -ffunction-sections %s
// RUN: for need in 'asm volatile("" :: "i"(width))' 'if (width != 8) wrongWidth()'; do \
// RUN:   %{build} -flto=thin -DNEED="$need" -c -o %t.library.o && %{build} -flto=thin -DMAIN -c -o %t.main.o && \
// RUN:   %link -Os -flto=thin -Wl,--gc-sections %t.library.o %t.main.o -o %t && %t && \
// RUN:   %{build} -DNEED="$need" -DMAIN -o %t && %t || exit 1; done
#include "expect.h"

#define TIMES4(x) x x x x

long sum([[always_specialize]] const char *kinds, const long *values);

#ifdef NEED
volatile long zero, one = 1;
__attribute__((error("wrong width"))) void wrongWidth(void);

static long sumOf([[always_specialize]] const char *kinds, const long *values, int width) {
  long total = 0;
  for (; *kinds; ++kinds, ++values) {
    if (*kinds == 'q') {
      TIMES4(TIMES4(TIMES4(total += one;)))
      NEED;
      total += (long)((__float128)*values / (__float128)one);
    }
    total += *values;
    TIMES4(TIMES4(TIMES4(TIMES4(total += zero;))))
    TIMES4(TIMES4(TIMES4(TIMES4(total += zero + zero;))))
    TIMES4(TIMES4(TIMES4(TIMES4(total ^= zero;))))
  }
  return total;
}

long sum(const char *kinds, const long *values) { return sumOf(kinds, values, 8); }
#endif

#ifdef MAIN
int main(void) {
  const long values[] = {OPAQUE(1), OPAQUE(2)};
  EXPECT(sum("ii", OPAQUE(&*values)) == 3);
}
#endif
