// The arrays of sixteen handlers share their stack in a copy too, so a guest recurses as deep. The innermost call goes
// another way, which is compiled as well.
// RUN: %cc -O2 %s %jit -o %t && env CALLTAILOR_JIT=hot=1 %t
#include "expect.h"
#include <calltailor/jit.h>

struct Machine {
  const int *code;
  long depth, interpreted;
  char *lowest;
};
NOINLINE static void use(struct Machine *machine, char *array) { machine->lowest = OPAQUE(array); }

#define HANDLER(n)                                                                                                     \
  case n: {                                                                                                            \
    char array[1024];                                                                                                  \
    use(machine, array);                                                                                               \
    sum += (n);                                                                                                        \
    break;                                                                                                             \
  }
#define FOUR(n) HANDLER(n) HANDLER((n) + 1) HANDLER((n) + 2) HANDLER((n) + 3)

NOINLINE static long run([[jit_specialize]] struct Machine *machine) {
  long sum = 0;
  for (const int *pc = machine->code;;)
    switch (*pc++) {
    FOUR(10) FOUR(14) FOUR(18) FOUR(22) case 1:
      sum ^= --machine->depth ? 3 * run(machine) : 0;
      break;
    case 2: machine->interpreted += !FOLDED(*pc), ++pc; break;
    default: return sum;
    }
}

int main(void) {
  int code[] = {10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 1, 2, 0, 0};
  struct Machine machine = {calltailor_freeze(code, sizeof code)};
  for (int round = 0; round < 400; ++round) {
    machine.depth = 20, machine.interpreted = 0;
    run(&machine);
    if (round % 20 == 0)
      calltailor_jit_wait();
  }
  EXPECT(machine.interpreted == 0 && (char *)&machine - machine.lowest < 20 * 3000);
}
