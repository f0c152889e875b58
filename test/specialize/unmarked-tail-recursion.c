// The passes that follow specialization do not hand a constant to a loop that overwrites its argument by value.
// RUN: %cc -O2 %s -o %t && %t
// RUN: %cc -O2 -c %s -o %t.o %says "'next' specialized"
#include "expect.h"

struct Big {
  unsigned cell[12];
};
static const struct Big first = {{1, 2, 3}};
static unsigned next([[always_specialize]] unsigned x) { return x + 1; }
NOINLINE static unsigned walk(unsigned depth, struct Big big) {
  unsigned here = big.cell[depth];
  return depth ? here + walk(depth - 1, (struct Big){{10, 20, 30}}) : here;
}
int main(void) { EXPECT(walk(OPAQUE(2u), first) + next(0) == 34); }
