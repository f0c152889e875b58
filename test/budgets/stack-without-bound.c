// A loop of the interpreted program pushes cursors, and only a run-time count bounds how many.
// RUN: %cc -O2 %s -o %t %remarks && %t
// CHECK: 'run' has a loop evaluated: {{.*}}its cursor is read back
#include "expect.h"
NOINLINE static unsigned run([[always_specialize]] const char *code, unsigned v, volatile int *room) {
  const char *stack[600], **top = stack, *pc = code;
  for (;;)
    switch (*pc++) {
    case '.': return v;
    case '0' ... '9':
      if (v % 3 && *room > 0)
        --*room, *top++ = pc, pc = code + (pc[-1] - '0');
      break;
    case 'r':
      if (v % 5 == 0 && top != stack)
        pc = *--top;
      break;
    default: v = v * 7 + pc[-1];
    }
}
int main(void) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    int first = 40, second = 40;
    EXPECT(run("a3b0c1d5r2er.", seed, &first) == run(OPAQUE((const char *)"a3b0c1d5r2er."), seed, &second));
  }
}
