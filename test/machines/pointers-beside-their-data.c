// LLVM hoists constants + bias, which lies in the frozen object before the constants. And it computes a callee's header,
// which is never read, beside its first instruction.
// RUN: %cc -O2 %s %jit -o %t && %t && env CALLTAILOR_JIT=eager %t
#include "expect.h"
#include <calltailor/jit.h>

enum { Add, Call, Again, Return, Stop };
struct Machine {
  const int *code, *callee, *back;
  const long *constants;
  long bias, entry, hasHeader, turns, interpreted;
};

NOINLINE static long run([[jit_specialize]] struct Machine *machine) {
  const int *pc = machine->code;
  const long *constants = machine->constants;
  for (long sum = 0, bias = machine->bias;;)
    switch (*pc++) {
    case Add:
      machine->interpreted += !FOLDED(*pc);
      sum += constants[*pc++ + bias];
      break;
    case Call: {
      const int *start = machine->callee + machine->entry;
      sum += machine->hasHeader ? start[-8] : 0;
      machine->back = pc, pc = start + 1;
      break;
    }
    case Again: pc += --machine->turns ? -*pc : 1; break;
    case Return: pc = machine->back; break;
    default: return sum;
    }
}

int main(void) {
  int code[] = {Add, 4, Call, Again, 4, Stop, 0, 0, 0, 0, 0, 0}, callee[] = {0, Add, 5, Return, 0, 0, 0, 0, 0, 0, 0, 0};
  long constants[] = {11, 22, 33, 44};
  struct Machine machine = {calltailor_freeze(code, sizeof code), calltailor_freeze(callee, sizeof callee), NULL,
                            calltailor_freeze(constants, sizeof constants), -4};
  for (int round = 0; round < 10; ++round) {
    machine.turns = 100000, machine.interpreted = 0;
    EXPECT(run(&machine) == 3300000);
    calltailor_jit_wait();
  }
  EXPECT(machine.interpreted < 10);
}
