// A formatter stays specialized, and its variable arguments arrive on either side of both register boundaries.
// RUN: %cc -O0 %s -o %t && %t && llvm-nm %t | grep total.tailored
// RUN: %cc -O2 %s -o %t && %t && llvm-nm %t | grep total.tailored
#include "expect.h"
#include <stdarg.h>

struct Point {
  double x, y;
};
struct Mixed {
  long count;
  double weight;
};
NOINLINE static double total([[always_specialize]] double start, [[always_specialize]] const char *format, ...) {
  va_list rest;
  va_start(rest, format);
  for (; *format; ++format)
    start += *format == 'd'   ? va_arg(rest, int)
             : *format == 'f' ? va_arg(rest, double)
             : *format == 'p' ? va_arg(rest, struct Point).y
                              : va_arg(rest, struct Mixed).weight;
  va_end(rest);
  return start;
}
int main(void) {
  EXPECT(total(1, "ffffffp", 1., 1., 1., 1., 1., 1., (struct Point){2, 30}) == 37);
  EXPECT(total(2, "dddddm", 1, 1, 1, 1, 1, (struct Mixed){2, 30}) == 37);
}
