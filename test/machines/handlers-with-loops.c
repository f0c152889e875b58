// A handler's own loop is vectorized in a copy, as it is in the general loop.
// RUN: rm -rf %t.dump && mkdir %t.dump && %cc -O2 %s %jit -o %t && env CALLTAILOR_JIT=dump=%t.dump %t
// RUN: llvm-dis %t.dump/run.jit.1.bc -o - | FileCheck %s
// CHECK: add <{{[0-9]+}} x i8>
#include "expect.h"
#include <calltailor/jit.h>

enum { Add, Clear, Again, Stop };
struct Machine {
  const int *start;
  long turns;
  unsigned char rows[2][512];
};

NOINLINE void run(CALLTAILOR_JIT_SPECIALIZE struct Machine *machine) {
  for (const int *pc = machine->start;;)
    switch (*pc++) {
    case Add:
      for (int at = 0; at < 512; ++at)
        machine->rows[pc[0]][at] += machine->rows[pc[1]][at];
      pc += 2;
      break;
    case Clear: machine->rows[*pc++][0] = 0; break;
    case Again:
      if (!--machine->turns)
        return;
      pc += *pc;
      break;
    default: return;
    }
}

int main(void) {
  int code[] = {Add, 0, 1, Again, -4};
  static struct Machine machine;
  machine.start = calltailor_freeze(code, sizeof code);
  machine.rows[1][500] = 1;
  for (int round = 0; round < 2; ++round) {
    machine.turns = 600001;
    run(&machine);
    calltailor_jit_wait();
  }
  EXPECT(machine.rows[0][500] == (unsigned char)1200002);
}
