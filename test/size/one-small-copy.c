// Built for size, a call is evaluated where that is the smallest: here the machine goes, and two sums are left.
// RUN: for level in -Os -Oz; do %cc $level %s -o %t && %t && not grep -qaF "x1+x*" %t || exit 1; done
#include "expect.h"

static volatile int port;

NOINLINE static int run([[always_specialize]] const char *code, int x) {
  int stack[8], top = 0;
  for (; *code; ++code) {
    switch (*code) {
    case 'x': stack[top++] = x; break;
    case '+': --top, stack[top - 1] += stack[top]; break;
    case '*': --top, stack[top - 1] *= stack[top]; break;
    case '/': --top, stack[top - 1] /= stack[top]; break;
    case '!': port = stack[--top]; break;
    default: stack[top++] = *code - '0';
    }
  }
  return stack[0];
}

int main(void) {
  int first = run("x1+x*", OPAQUE(3)), second = run("x2*3+", OPAQUE(3));
  EXPECT(first == 12 && second == 9);
}
