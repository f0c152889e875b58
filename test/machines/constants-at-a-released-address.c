// A copy is entered, and before its first dispatch a callee replaces the constants that it knows.
// RUN: %cc -O2 %s %jit -o %t && env CALLTAILOR_JIT=log %t 2>&1 | grep 'compiled in'
// RUN: %t
#include "expect.h"
#include <calltailor/jit.h>

enum { Add, Sub, Call };
struct Machine {
  const int *function, *constants;
  long turns;
  void (*hook)(struct Machine *, const int *);
};

NOINLINE long run(CALLTAILOR_JIT_SPECIALIZE struct Machine *machine, const int *pc) {
  const int *constants = machine->constants;
  for (long sum = 0;;)
    switch (*pc++) {
    case Add: sum += constants[*pc++]; break;
    case Sub: sum -= constants[*pc++]; break;
    case Call:
      if (!machine->turns--)
        return sum;
      pc = machine->function;
      machine->hook(machine, pc);
      constants = machine->constants;
      if (*pc < 0)
        sum += constants[0], pc -= *pc;
      break;
    default: return sum;
    }
}

static int replaces;
static void replace(struct Machine *machine, const int *) {
  if (!replaces)
    return;
  replaces = 0;
  const int *old = machine->constants;
  calltailor_release(old);
  for (int tries = 0; (machine->constants = calltailor_freeze((int[]){1000}, sizeof(int))) != old; ++tries)
    EXPECT(tries < 100000);
}

int main(void) {
  int code[] = {-2, 0, Add, 0, Call};
  struct Machine machine = {calltailor_freeze(code, sizeof code), calltailor_freeze((int[]){1}, sizeof(int)), 0,
                            replace};
  const int *start = calltailor_freeze((int[]){Call}, sizeof(int));
  for (int round = 0; round < 3; ++round) {
    machine.turns = 2000000;
    run(&machine, start);
    calltailor_jit_wait();
  }
  replaces = 1;
  machine.turns = 3;
  EXPECT(run(&machine, start) == 6000);
}
