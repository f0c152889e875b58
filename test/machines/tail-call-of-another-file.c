// A handler ends in a tail call of another file's function, which runs the machine again. The stack does not grow.
// RUN: %cc -O2 -DOTHER -c %s -o %t.o && %cc -O2 %s %t.o %jit -o %t %says "is compiled as a virtual machine"
// RUN: %t && env CALLTAILOR_JIT=eager %t
// RUN: %cc -O2 -DONE_CALL %s %t.o %jit -o %t && %t && env CALLTAILOR_JIT=eager %t
#include "expect.h"
#include <calltailor/jit.h>

struct Machine {
  const int *start;
  long left, sum;
};
long step(CALLTAILOR_JIT_SPECIALIZE struct Machine *machine);
long next(struct Machine *machine, long more, double scale);

#ifdef OTHER
long next(struct Machine *machine, long more, double scale) {
  machine->sum += (long)((double)more * scale);
  return --machine->left ? step(machine) : machine->sum;
}
#else
long step(struct Machine *machine) {
  long sum = 0;
  for (const int *pc = machine->start;;)
    switch (*pc++) {
    case 0: sum += *pc++; break;
#ifdef ONE_CALL
    case 1: sum -= *pc++; break;
#else
    case 1: return next(machine, 1, *pc);
#endif
    case 2: pc += *pc; break;
    case 3: return sum;
    default: return next(machine, sum, 2.0);
    }
}

int main(void) {
  int code[] = {0, 3, 2, 1, 4};
  struct Machine machine = {calltailor_freeze(code, sizeof code), 20000000, 0};
  EXPECT(step(&machine) == 120000000);
  code[4] = 3;
  machine.start = calltailor_freeze(code, sizeof code);
  EXPECT(step(&machine) == 3);
}
#endif
