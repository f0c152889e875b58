// A million guest calls and returns go between a copy and code that is not frozen, on a stack that does not grow.
// RUN: %cc -O2 %s %jit -o %t && %t && env CALLTAILOR_JIT=eager %t
// RUN: %cc -O2 -DIN_FIELD %s %jit -o %t && %t
#include "guest.h"

static char *lowest, *highest;
static void measure(struct Thread *thread) {
  char *here = __builtin_frame_address(0);
  lowest = !lowest || here < lowest ? here : lowest;
  highest = here > highest ? here : highest;
}

int main(void) {
  struct Thread thread = {{CODE(Call, 1, Add, 2, Native, 0, Again, 8, Return, 0), CODE(Return, 0)}, .native = measure};
  heat(&thread);
  int writable[] = {Add, 1, Native, 0, Return, 0};
  thread.functions[1] = writable;
  lowest = highest = NULL;
  runFor(&thread, 1000000);
  EXPECT(thread.sum == 3000000 && highest - lowest < 2048);
  EXPECT(thread.interpreted >= 999999 && thread.interpreted < 1100000);
}
