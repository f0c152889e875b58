// The marked parameter is a writable state that points to its frozen program. No parameter holds the program itself.
// Each program is compiled, two states share a copy, and a state that gets another program runs that one.
// RUN: %cc -O2 %s %jit -o %t && env CALLTAILOR_JIT=eager %t
#include "expect.h"
#include <calltailor/jit.h>

struct Machine {
  long value, runs;
  const char *program;
};
static int interpreted;

NOINLINE static long run([[jit_specialize]] struct Machine *machine) {
  ++machine->runs;
  for (const char *at = machine->program;; ++at) {
    interpreted += !FOLDED(*at);
    switch (*at) {
    case 'd': machine->value *= 2; break;
    case 'i': machine->value += 1; break;
    case 's': machine->value *= machine->value; break;
    default: return machine->value;
    }
  }
}
int main(void) {
  const char *first = calltailor_freeze("idsi", 5), *second = calltailor_freeze("ddi", 4);
  struct Machine one = {1, 0, first}, two = {2, 0, first};
  EXPECT(run(OPAQUE(&one)) == 17 && run(OPAQUE(&two)) == 37);
  one.program = second;
  EXPECT(run(OPAQUE(&one)) == 69 && one.runs == 2);
  EXPECT(interpreted == 0);
}
