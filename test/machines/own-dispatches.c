// In the general loop each handler ends in a jump of its own, however long the dispatch is.
// RUN: %cc -O2 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %cc -O2 -g %s %jit -o %t && %t && env CALLTAILOR_JIT=off %t
// CHECK-LABEL: define {{.*}}@run.tailored.loop(
// CHECK-COUNT-6: indirectbr
#include "expect.h"
#include <calltailor/jit.h>

struct Machine {
  const unsigned *start;
  long turns;
  unsigned long registers[8];
};

// The assembly keeps LLVM from merging the ends of the handlers.
#define NEXT(handler)                                                                                                  \
  __asm__ volatile("# " #handler : : : "memory");                                                                      \
  word = *pc++, to = &machine->registers[word >> 4 & 7], from = machine->registers[word >> 8 & 7] + (word >> 12);      \
  goto *labels[word & 15]

NOINLINE unsigned long run(CALLTAILOR_JIT_SPECIALIZE struct Machine *machine) {
  static const void *const labels[16] = {&&add,  &&subtract, &&multiply, &&flip, &&halve,
                                         &&move, &&swap,     &&again,    &&stop};
  const unsigned *pc = machine->start;
  unsigned word;
  unsigned long *to, from;
  NEXT(0);
add:
  *to += from;
  NEXT(1);
subtract:
  *to -= from;
  NEXT(2);
multiply:
  *to *= from;
  NEXT(3);
flip:
  *to ^= from;
  NEXT(4);
halve:
  *to = from / 2;
  NEXT(5);
move:
  *to = from;
  NEXT(6);
swap:
  *to = __builtin_bswap64(from);
  NEXT(7);
again:
  if (--machine->turns)
    pc -= word >> 12;
  NEXT(8);
stop:
  return *to;
}

#define OP(code, to, from, number) ((code) | (to) << 4 | (from) << 8 | (number) << 12)

int main(void) {
  unsigned code[] = {OP(5, 1, 7, 6), OP(2, 1, 7, 3), OP(4, 1, 1, 0), OP(1, 1, 7, 2), OP(3, 1, 7, 4),
                     OP(6, 1, 1, 0), OP(6, 1, 1, 0), OP(0, 0, 1, 0), OP(7, 0, 0, 9), OP(8, 0, 0, 0)};
  struct Machine machine = {calltailor_freeze(code, sizeof code), 1000000};
  EXPECT(run(&machine) == 3000000);
}
