// The budget bounds copies by number and by size, and the general body serves the rest.
// RUN: %cc -O2 %s -o %t %arg-max-clones=2 2>&1 | FileCheck %s --check-prefix=COUNT && %t
// RUN: llvm-nm %t | grep -c small.tailored | grep -x 2
// RUN: %cc -O2 %s -o %t -DLARGE %arg-max-clones=100 2>&1 | FileCheck %s --check-prefix=SIZE && %t
// COUNT: warning: some calls of 'small' run its general body: it has reached 2 copies; raise {{.*}}max-clones
// SIZE: warning: some calls of 'large' run its general body: its recursion did not end within {{.}} copies, so only the first few are kept; raise {{.*}}max-clones
#include "expect.h"

#define TIMES4(step) step step step step
static volatile int sink;
NOINLINE int small([[always_specialize]] int n) { return n + sink; }
NOINLINE int large(int left, [[always_specialize]] int depth) {
#ifdef LARGE
  TIMES4(TIMES4(TIMES4(TIMES4(sink += depth; sink -= depth;))))
  return left ? large(left - 1, depth + 1) : depth;
#else
  return left + depth;
#endif
}
int main(void) { EXPECT(small(1) + small(2) + small(3) + small(4) == 10 && large(OPAQUE(50), 0) == 50); }
