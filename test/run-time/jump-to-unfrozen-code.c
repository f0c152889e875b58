// A frozen program can jump to a handler whose code is not frozen. That path is interpreted, and the rest is compiled.
// RUN: %cc -O2 %s %jit -o %t && %t
#include "expect.h"
#include <calltailor/jit.h>

enum { Add, IfNegative, Again, Stop };
struct Op {
  int code, operand;
  const struct Op *target;
};
static int interpreted;

NOINLINE static long run([[jit_specialize]] const struct Op *pc, long sum, int turns) {
  for (;;) {
    interpreted += !FOLDED(pc->code);
    switch (pc->code) {
    case Add: sum += pc++->operand; break;
    case IfNegative: pc = sum < 0 ? pc->target : pc + 1; break;
    case Again: pc += --turns ? pc->operand : 1; break;
    default: return sum;
    }
  }
}
int main(void) {
  struct Op *handler = calloc(OPAQUE(2), sizeof *handler);
  handler[0] = (struct Op){Add, 1000}, handler[1] = (struct Op){Stop};
  struct Op program[] = {{Add, 2}, {IfNegative, 0, handler}, {Add, 3}, {Again, -3}, {Stop}};
  const struct Op *frozen = calltailor_freeze(program, sizeof program);
  EXPECT(run(frozen, -10, 4) == 992);
  interpreted = 0;
  EXPECT(run(frozen, 0, 4) == 20);
  EXPECT(interpreted == 0);
}
