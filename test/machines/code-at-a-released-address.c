// A running copy knows its callee. That is released, and other code comes to lie at its address.
// RUN: %cc -O2 %s %jit -o %t && %t
// RUN: %cc -O2 -DBY_INDEX %s %jit -o %t && %t
// RUN: %cc -O2 -DBY_OFFSET -fno-plt %s %jit -o %t && %t
#include "guest.h"

static int replaces;
static void replace(struct Thread *thread) {
  if (!replaces || thread->turns != 50)
    return;
  EXPECT(thread->interpreted == 0);
  const int *old = thread->functions[1];
  calltailor_release(old);
  for (int tries = 0; (thread->functions[1] = CODE(Add, 1000, Return, 0)) != old; ++tries)
    EXPECT(tries < 100000);
}

int main(void) {
  struct Thread thread = {{CODE(Native, 0, Call, 1, Again, 6, Return, 0), CODE(Add, 1, Return, 0)}, .native = replace};
  heat(&thread);
  replaces = 1;
  runFor(&thread, 100);
  EXPECT(thread.sum == 50 + 50 * 1000);
}
