// The target of a copy's indirect call shows only when the copy is inlined. The constant follows there too.
// RUN: %cc -O2 %s -o %t && %t
#include "expect.h"

struct Argument {
  int value;
  int (*convert)(int, int);
};

NOINLINE static int divide(int value, int by) { return FOLDED(by) ? value / by : -1; }
NOINLINE static int rest(int value, int by) { return FOLDED(by) ? value % by : -1; }
int (*converters[])(int, int) = {divide, rest};

static int convert([[always_specialize]] const char *format, const struct Argument *arguments) {
  return arguments[format[0] - '0'].convert(arguments[format[0] - '0'].value, format[1] - '0');
}

int main(void) {
  int x = OPAQUE(23);
  EXPECT(convert("05", (struct Argument[]){{x, divide}, {x, rest}}) == 4);
  EXPECT(convert("17", (struct Argument[]){{x, divide}, {x, rest}}) == 2);
}
