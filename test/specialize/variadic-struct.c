// A struct among the variable arguments arrives intact when a marked fixed parameter is specialized.
// RUN: %cc -O0 %s -o %t && %t
// RUN: %cc -O2 %s -o %t && %t
// RUN: %cc -O2 -c %s -o %t.o %says "'total' has a loop evaluated"
#include "expect.h"
#include <stdarg.h>

struct Span {
  const char *data;
  long size;
};
NOINLINE static long total([[always_specialize]] const char *format, ...) {
  va_list rest;
  va_start(rest, format);
  long sum = 0;
  for (; *format; ++format)
    sum += *format == 'd' ? va_arg(rest, int) : va_arg(rest, struct Span).size;
  va_end(rest);
  return sum;
}
// On x86-64 five registers are taken, so the span goes on the stack.
int main() { EXPECT(total("dddds", 1, 2, 3, 4, (struct Span){"abc", 3}) == 13); }
