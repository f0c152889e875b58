// A helper may return the cursor beside a value, in a struct that comes back in two registers, as std::format's parser does.
// RUN: %cc -O2 %s -o %t && %t
#include "expect.h"

static int interpreted;
struct Number {
  const char *rest;
  int value;
};

NOINLINE static struct Number number(const char *at) {
  int value = 0;
  for (; *at >= '0' && *at <= '9'; ++at)
    value = value * 10 + *at - '0';
  return (struct Number){at, value};
}

NOINLINE static int apply([[always_specialize]] const char *steps, int x) {
  while (*steps) {
    interpreted += !FOLDED(*steps);
    struct Number n = number(steps + 1);
    x = *steps == '+' ? x + n.value : *steps == '*' ? x * n.value : x / n.value;
    steps = n.rest;
  }
  return x;
}

int main(void) {
  EXPECT(apply("+12*3/2+100", OPAQUE(0)) == 118 && apply("*7+1/3", OPAQUE(2)) == 5);
  EXPECT(interpreted == 0);
}
