// A tail recursion that runs in constant stack without the mark does so with it, although a helper has a local whose
// address it hands on.
// RUN: %cc -O2 %s -o %t %remarks && (ulimit -s 8192 && %t)
// CHECK: 'run' has a loop evaluated
#include "expect.h"

static long total;
NOINLINE static void bump(long *cell) { *OPAQUE(cell) += 1; }
NOINLINE static const char *step(const char *pc) {
  long cell = total;
  if (*pc == '+')
    bump(&cell);
  else
    cell += 2;
  total = cell;
  return pc + 1;
}
NOINLINE static long run([[always_specialize]] const char *program, long turns) {
  if (!turns)
    return total;
  for (const char *pc = program; *pc;)
    pc = step(pc);
  return run(program, turns - 1);
}
int main() { EXPECT(run("++2", OPAQUE(5000000L)) == 20000000); }
