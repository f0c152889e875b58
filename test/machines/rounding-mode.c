// A copy is entered in any rounding mode. It moves no minus sign into a frozen factor, which would round the other way.
// RUN: %cc -O2 -ffp-contract=off %s %jit -lm -o %t && env CALLTAILOR_JIT=log %t 2>&1 | grep 'compiled in'
// RUN: %t && env CALLTAILOR_JIT=eager %t
// RUN: %cc -O2 %s %jit -lm -o %t && %t && env CALLTAILOR_JIT=eager %t
#include "expect.h"
#include <calltailor/jit.h>
#include <fenv.h>

enum { Again, Subtract, Negate, Stop };
struct Machine {
  const int *start;
  const double *factors;
  long turns;
  double in, difference, negated;
};

NOINLINE void run(CALLTAILOR_JIT_SPECIALIZE struct Machine *machine) {
  const double *factors = machine->factors;
  for (const int *pc = machine->start;;)
    switch (*pc++) {
    case Again:
      if (--machine->turns == 0)
        return;
      pc += *pc;
      break;
    case Subtract: machine->difference = 1 - machine->in * factors[*pc++]; break;
    case Negate: machine->negated = -(machine->in / factors[*pc++]); break;
    default: return;
    }
}

int main(void) {
  int code[] = {Subtract, 0, Negate, 0, Again, -5};
  double factors[] = {1.1};
  struct Machine general = {code, factors, 1, 0.9};
  struct Machine copied = {calltailor_freeze(code, sizeof code), calltailor_freeze(factors, sizeof factors), 2000000,
                           0.9};
  run(OPAQUE(&copied));
  calltailor_jit_wait();
  copied.turns = 100;
  fesetround(FE_UPWARD);
  run(OPAQUE(&general));
  run(OPAQUE(&copied));
  EXPECT(copied.difference == general.difference && copied.negated == general.negated);
}
