// Guest functions call each other within one loop, through a writable table, and each has frozen code of its own.
// Once all have run, the callee and the rest of the caller are compiled code too.
// RUN: %cc -O2 %s %jit -o %t && env CALLTAILOR_JIT=eager %t
#include "expect.h"
#include <calltailor/jit.h>

enum { Add, Triple, Call, Again, Return };
struct Thread {
  const int *functions[2], *returns[8];
  int depth;
  long turns;
};
static int interpreted;

NOINLINE static long run([[jit_specialize]] const int *pc, struct Thread *thread) {
  for (long sum = 0;;) {
    interpreted += !FOLDED(*pc);
    switch (*pc++) {
    case Add: sum += *pc++; break;
    case Triple: sum *= 3; break;
    case Call: thread->returns[thread->depth++] = pc + 1, pc = thread->functions[*pc]; break;
    case Again: pc += --thread->turns ? -*pc : 1; break;
    default:
      if (!thread->depth)
        return sum;
      pc = thread->returns[--thread->depth];
    }
  }
}
int main(void) {
  int outer[] = {Call, 1, Add, 2, Again, 5, Return}, inner[] = {Triple, Add, 1, Return}, other[] = {Add, 5, Return};
  struct Thread thread = {{calltailor_freeze(outer, sizeof outer), calltailor_freeze(inner, sizeof inner)}};
  for (int round = 0; round < 3; ++round) {
    interpreted = 0, thread.turns = 3;
    EXPECT(run(thread.functions[0], OPAQUE(&thread)) == 39);
  }
  int left = interpreted;
  thread.functions[1] = calltailor_freeze(other, sizeof other), thread.turns = 3;
  EXPECT(run(thread.functions[0], OPAQUE(&thread)) == 21);
  EXPECT(left == 0);
}
