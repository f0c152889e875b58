// A call may drop the last reference to its own program once it has read it, as it could with free.
// UNSUPPORTED: unmarked
// RUN: %cc -O2 %s %jit -o %t && env CALLTAILOR_JIT=off %t && %t
#include "expect.h"
#include <calltailor/jit.h>

static int references = 1;
NOINLINE static int runAndDrop([[jit_specialize]] const char *program, int x) {
  for (const char *at = program; *at; ++at)
    x = *at == '+' ? x + 1 : x * 2;
  if (--references == 0)
    calltailor_release(program);
  return x;
}

int main() {
  const char *program = calltailor_freeze("+*+", 4);
  ++references, EXPECT(runAndDrop(program, OPAQUE(1)) == 5);
  EXPECT(runAndDrop(program, OPAQUE(1)) == 5);
}
