// The function that is split may itself take variable arguments, and return from its rare part.
// DEFINE: %{small} = -Os -ffunction-sections -fdata-sections -fuse-ld=lld -Wl,--gc-sections
// RUN: %cc %{small} %s -o %t %says "'sum' is split" && %t
// RUN: llvm-nm %t | not grep scrambled
// RUN: clang -std=gnu2x %include %{small} -w -DOTHER -c %s -o %t.other.o
// RUN: %cc %{small} %s %t.other.o -o %t && %t
// RUN: llvm-nm %t | grep scrambled
#include "expect.h"
#include <stdarg.h>

long sum([[always_specialize]] const char *kinds, ...);

#ifdef OTHER
[[gnu::constructor]] static void other(void) {
  EXPECT(sum("idi", 1, 2.5, 4) == 7 + 1024);
  EXPECT(sum("iiiiiiii!i", 1, 2, 3, 4, 5, 6, 7, 8, 9) == -36 - 1024);
}
#else
volatile long one = 1;
#define TIMES4(x) x x x x
NOINLINE static long scrambled(long value) {
  TIMES4(TIMES4(TIMES4(TIMES4(TIMES4(value += one;)))))
  return value;
}

long sum(const char *kinds, ...) {
  va_list values;
  va_start(values, kinds);
  long total = 0;
  for (; *kinds; ++kinds)
    if (*kinds == 'i') {
      total += va_arg(values, int);
    } else if (*kinds == 'd') {
      total = scrambled(total + (long)va_arg(values, double));
    } else {
      va_end(values);
      return -scrambled(total);
    }
  va_end(values);
  return total;
}

int main(void) { EXPECT(sum("iiiiiiiii", OPAQUE(1), 2, 3, 4, 5, 6, 7, 8, 9) == 45); }
#endif
