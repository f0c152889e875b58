// Value lists cost their product. Mixed outcomes get copies while there is room, and lists are dropped from the last.
// RUN: %cc -O2 -Werror %arg-max-clones=15 -DEXPECTED=24 %s -o %t && %t
// RUN: %cc -O2 -Werror %arg-max-clones=9 -DEXPECTED=18 -Rpass-missed=calltailor %s -o %t 2>&1 | FileCheck %s --check-prefix=MIXED
// RUN: %t
// RUN: %cc -O0 %arg-max-clones=8 -DEXPECTED=12 %s -o %t 2>&1 | FileCheck %s --check-prefix=CUT && %t
// RUN: %cc -O2 -w %arg-max-clones=2 -DEXPECTED=8 %s -o %t && %t
// MIXED: 'known' tests its lists only together: with listed and other values mixed, they need more than 9 copies
// CUT: warning: some calls of 'known' run its general body: its value lists need more than 8 copies; raise
#include "expect.h"

static int folded;
NOINLINE int known([[always_specialize(1, 2, 3)]] int a, [[always_specialize(1, 2, 3)]] int b) {
  folded += FOLDED(a) + FOLDED(b);
  return 10 * a + b;
}
int main(void) {
  for (int all = 0; all < 16; ++all)
    EXPECT(known(OPAQUE(all / 4), OPAQUE(all % 4)) == all / 4 * 10 + all % 4);
  EXPECT(folded == EXPECTED);
}
