// restrict holds for one call of an inlined helper, also when the loop around that call has been evaluated.
// RUN: %cc -O2 %s -o %t && %t
// RUN: %cc -O2 -c %s -o %t.o %says "'run' has a loop evaluated"
#include "expect.h"

static inline int step(int *restrict to, const int *restrict from, char op, int *offset) {
  if (op == '=') {
    *to = *from + *offset;
    return 0;
  }
  *offset = op == '+' ? *offset + 1 : *offset * 2;
  return 1;
}
NOINLINE static void run([[always_specialize]] const char *program, int *to, const int *from, int n) {
  for (int i = 0; i < n; ++i) {
    int offset = 0;
    for (const char *pc = program; step(to + i, from + i, *pc, &offset); ++pc) {
    }
  }
}
int cells[65];
int main() {
  run("+*=", OPAQUE(&cells[1]), OPAQUE(&cells[0]), OPAQUE(64));
  EXPECT(cells[64] == 128);
}
