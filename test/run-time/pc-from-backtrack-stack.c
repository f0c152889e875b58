// A matcher pushes a pc on a stack in the heap and reloads it on failure. Only a few constants are ever pushed, so the
// pattern must still become straight code after a backtrack.
// RUN: %cc -O2 %s %jit -o %t && %t
#include "expect.h"
#include <calltailor/jit.h>

enum { Letter, Fork, Jump, Accept };
struct Op {
  int code, operand;
};
struct Choice {
  const struct Op *pc;
  const char *text;
};
static int interpreted;

NOINLINE static int matches([[jit_specialize]] const struct Op *pc, const char *text, struct Choice *stack) {
  for (struct Choice *top = stack;;) {
    interpreted += !FOLDED(pc->code);
    switch (pc->code) {
    case Letter:
      if (*text == pc->operand)
        ++text, ++pc;
      else if (top == stack)
        return 0;
      else
        --top, pc = top->pc, text = top->text;
      break;
    case Fork: *top++ = (struct Choice){pc + pc->operand, text}, ++pc; break;
    case Jump: pc += pc->operand; break;
    default: return 1;
    }
  }
}
int main(void) {
  // (a|b)*bc
  struct Op pattern[] = {{Fork, 6},  {Fork, 3},     {Letter, 'a'}, {Jump, 2}, {Letter, 'b'},
                         {Jump, -5}, {Letter, 'b'}, {Letter, 'c'}, {Accept}};
  const struct Op *frozen = calltailor_freeze(pattern, sizeof pattern);
  struct Choice *stack = malloc(OPAQUE(64) * sizeof *stack);
  for (int round = 0; round < 2; ++round) {
    interpreted = 0;
    EXPECT(matches(frozen, "ababbc", stack) && !matches(frozen, "ababac", stack));
  }
  EXPECT(interpreted == 0);
}
