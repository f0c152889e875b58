// The linker keeps another file's body of an inline machine, which a marked function here calls.
// RUN: %cxx -O2 -DOTHER -c %s -o %t.other.o && %cxx -O2 -c %s -o %t.o
// RUN: %cxx %t.other.o %t.o %jit -o %t && env CALLTAILOR_JIT=eager %t && %t
#include "expect.h"
#include <calltailor/jit.h>

struct Machine {
  const int *start;
  long turns;
};

inline long run(CALLTAILOR_JIT_SPECIALIZE Machine *machine) {
  long sum = 0;
  for (const int *pc = machine->start;;)
    switch (*pc++) {
    case 0: sum += *pc++; break;
    case 1: sum -= *pc++; break;
    case 2:
      if (--machine->turns)
        pc = machine->start;
      break;
    default: return sum;
    }
}

long twice(Machine *machine);

#ifdef OTHER
int main() {
  int code[] = {0, 5, 1, 2, 2, 3};
  Machine machine{static_cast<const int *>(calltailor_freeze(code, sizeof code)), 1000};
  EXPECT(run(&machine) == 3000 && twice(&machine) == 600);
}
#else
long twice(CALLTAILOR_JIT_SPECIALIZE Machine *machine) {
  machine->turns = 100;
  return 2 * run(machine);
}
#endif
