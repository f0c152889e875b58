// A local whose life has ended before the fallback starts, and begins again in it, is one object there.
// RUN: %cc -O2 %s -o %t %remarks && %t
// CHECK: 'run' is evaluated in part
#include "expect.h"
static volatile unsigned port;
static const char *volatile elsewhere;
NOINLINE static char *middle(char *buffer) { return buffer + 8; }
NOINLINE static void put(char *at, unsigned v) { *at = v, ++port; }
NOINLINE static unsigned get(char *buffer) { return ++port, (unsigned char)buffer[8]; }
#define HANDLER(n)                                                                                                     \
  case n:                                                                                                              \
    v = v * (2 * (n) + 1) + port;                                                                                      \
    port = v >> ((n) % 13);                                                                                            \
    v ^= port * (n);                                                                                                   \
    break;
#define FOUR(k) HANDLER(k) HANDLER(k + 1) HANDLER(k + 2) HANDLER(k + 3)
NOINLINE static unsigned run([[always_specialize]] const char *pc, unsigned v) {
  for (int turn = 0;; ++turn) {
    {
      char buffer[64] = {0};
      fflush(stdout);
      put(middle(buffer), v | 1);
      v += get(buffer);
    }
    if (turn)
      return v;
    for (int goesOn = 1; goesOn;)
      switch (*pc++) {
      case 0: goesOn = 0; break;
      case '!':
        if (elsewhere)
          pc = elsewhere;
        break;
        FOUR('a') FOUR('e') FOUR('i') FOUR('m') FOUR('q')
      }
  }
}
int main(void) {
  for (int i = 0; i < 2; ++i) {
    elsewhere = i ? "bc" : 0;
    port = 0;
    unsigned general = run(OPAQUE((const char *)"a!c"), 3);
    port = 0;
    EXPECT(run("a!c", OPAQUE(3)) == general);
  }
}
