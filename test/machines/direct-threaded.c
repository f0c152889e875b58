// Each operation holds the address of its handler's label, which a first call writes. The frozen program is compiled.
// RUN: %cc -O2 %s %jit -o %t && env CALLTAILOR_JIT=eager %t
#include "expect.h"
#include <calltailor/jit.h>

enum { Add, Again, Stop };
struct Op {
  const void *label;
  long operand;
};
static int interpreted;

NOINLINE static long run([[jit_specialize]] const struct Op *pc, long turns, const void *const **table) {
  static const void *const labels[] = {&&add, &&again, &&stop};
  if (table)
    return *table = labels, 0;
  long sum = 0;
  goto * pc->label;
add:
  interpreted += !FOLDED(pc->operand);
  sum += pc++->operand;
  goto * pc->label;
again:
  pc += --turns ? pc->operand : 1;
  goto * pc->label;
stop:
  return sum;
}
int main(void) {
  const void *const *labels;
  run(OPAQUE((struct Op *)NULL), 0, &labels);
  struct Op program[] = {{labels[Add], 2}, {labels[Add], 5}, {labels[Again], -2}, {labels[Stop]}};
  EXPECT(run(calltailor_freeze(program, sizeof program), OPAQUE(6), NULL) == 42);
  EXPECT(interpreted == 0);
}
