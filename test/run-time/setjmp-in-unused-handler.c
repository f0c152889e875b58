// One handler calls setjmp. A program that never reaches it is compiled, and one that does still works.
// RUN: %cc -O2 %s %jit -o %t && %t
#include "expect.h"
#include <calltailor/jit.h>
#include <setjmp.h>

enum { Add, Again, Try, Throw, Stop };
struct State {
  long sum, turns;
  jmp_buf handler;
  const int *caught;
};
static int interpreted;

NOINLINE static void raise_error(struct State *state) { longjmp(state->handler, 1); }

NOINLINE static long run([[jit_specialize]] const int *pc, struct State *state) {
  for (;;) {
    interpreted += !FOLDED(*pc);
    switch (*pc++) {
    case Add: state->sum += *pc++; break;
    case Again: pc += --state->turns ? -*pc : 1; break;
    case Try:
      state->caught = pc + *pc;
      if (setjmp(state->handler))
        pc = state->caught;
      else
        ++pc;
      break;
    case Throw: raise_error(state); break;
    default: return state->sum;
    }
  }
}
int main(void) {
  int throwing[] = {Try, 4, Throw, Add, 100, Add, 1, Stop}, plain[] = {Add, 7, Again, 3, Stop};
  static struct State first, second = {.turns = 6};
  EXPECT(run(calltailor_freeze(throwing, sizeof throwing), OPAQUE(&first)) == 1);
  interpreted = 0;
  EXPECT(run(calltailor_freeze(plain, sizeof plain), OPAQUE(&second)) == 42);
  EXPECT(interpreted == 0);
}
