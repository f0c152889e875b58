// Copies are bounded by their size too, where no recursion asks for them.
// RUN: %cc -O0 %arg-max-clones=4 %s -o %t 2>&1 | FileCheck %s && %t
// CHECK: warning: some calls of 'large' run its general body: its 1 copies have reached {{[0-9]+}} instructions
#include "expect.h"

#define EIGHT(step) step step step step step step step step
static volatile int sink;
static int large([[always_specialize]] int n) {
  EIGHT(EIGHT(EIGHT(sink += n; sink ^= n; sink -= n;)))
  return n;
}
int main(void) { EXPECT(large(1) + large(2) == 3); }
