// A handler's binary search of the library's own table is not written out for each instruction of the program.
// RUN: %cc -O2 %s -o %t %remarks && %t
// CHECK: 'matches' has a loop evaluated: pc = "ab.cd.ef"; {{[0-9][0-9]?}} iterations
#include "expect.h"
#define FOUR(n) n, (n) + 2, (n) + 4, (n) + 6
#define SIXTEEN(n) FOUR(n), FOUR((n) + 8), FOUR((n) + 16), FOUR((n) + 24)
#define MANY(n) SIXTEEN(n), SIXTEEN((n) + 32), SIXTEEN((n) + 64), SIXTEEN((n) + 96)
static const int starts[] = {MANY(1), MANY(129)};

__attribute__((always_inline)) static inline int classOf(int c) {
  const int *low = starts;
  for (int count = sizeof starts / sizeof *starts; count > 1;)
    if (c >= low[count / 2])
      low += count / 2, count -= count / 2;
    else
      count /= 2;
  return *low;
}
NOINLINE static int matches([[always_specialize]] const char *pc, const char *text) {
  for (;; ++pc, ++text)
    switch (*pc) {
    case 0: return 1;
    case '.': break;
    default:
      if (classOf(*text) / 2 != (*pc - 1) / 2)
        return 0;
    }
}
int main(void) {
  EXPECT(matches("ab.cd.ef", OPAQUE((const char *)"ba-dc-fe")));
  EXPECT(!matches("ab.cd.ef", OPAQUE((const char *)"ba-dc-fg")));
}
