// A machine gets hot by itself, and its copy holds the caller and the callee. Another type leaves the copy, until that is
// frequent and brings a second one. Then nothing is new, and no third comes.
// RUN: for form in IN_REGISTER IN_FIELD BY_INDEX "BY_INDEX -DIN_FIELD"; do \
// RUN:   %cc -O2 -D$form %s %jit -o %t && env CALLTAILOR_JIT=log %t 2>&1 | FileCheck %s --implicit-check-not=calltailor: \
// RUN:   || exit 1; done
// CHECK: calltailor: a running call of 'run' with the paths that it has run compiled in {{.*}} entries
// CHECK: other type
// CHECK: calltailor: a running call of 'run' with the paths that it has run compiled in
// CHECK: settled
#include "guest.h"

static void nothing(struct Thread *thread) {}

int main(void) {
  struct Thread thread = {{CODE(Call, 1, Add, 2, Again, 6, Return, 0), CODE(Add, 4, Return, 0)}, .native = nothing};
  heat(&thread);
  EXPECT(thread.sum == 6 * 20000);
  fputs("other type\n", stderr);
  thread.isReal = 1;
  runFor(&thread, 10);
  EXPECT(thread.interpreted == 18 && thread.real == 7.5);
  heat(&thread);
  fputs("settled\n", stderr);
  for (int round = 0; round < 100; ++round) {
    thread.isReal = round % 2;
    runFor(&thread, 20000);
    calltailor_jit_wait();
    EXPECT(thread.interpreted == 0);
  }
}
