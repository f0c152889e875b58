// The log names the cursor, and not the state, which is never frozen.
// RUN: %cc -O2 %s %jit -o %t && env CALLTAILOR_JIT=log,hot=1 %t 2>&1 | FileCheck %s --implicit-check-not=calltailor:
// CHECK: calltailor: a running call of 'run' with place = {{.*}} runs its general body: 'cursor' is not frozen
#include "guest.h"

int main(void) {
  int code[] = {Add, 2, Again, 4, Return, 0};
  struct Thread thread = {{code}};
  runFor(&thread, 100000);
  calltailor_jit_wait();
  EXPECT(thread.sum == 200000 && thread.interpreted == 99999);
}
