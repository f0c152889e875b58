// The plainest walk over a text, "for (; *p; ++p) switch (*p)", is compiled although its handlers branch at run time.
// RUN: %cc -O2 %s -o %t && %t
#include "expect.h"

static int interpreted;
static volatile unsigned trouble, journal;

#define TIMES4(x) x x x x
#define IF_TROUBLE(op)                                                                                                 \
  if (trouble) {                                                                                                       \
    TIMES4(TIMES4(journal = journal * 3 op value;))                                                                    \
  }

NOINLINE static unsigned apply([[always_specialize]] const char *steps, unsigned value) {
  for (; *steps; ++steps) {
    interpreted += !FOLDED(*steps);
    switch (*steps) {
    case 'i': value += 1; IF_TROUBLE(+) break;
    case 'd': value *= 2; IF_TROUBLE(^) break;
    case 'n': value = ~value; IF_TROUBLE(|) break;
    }
  }
  return value;
}

int main(void) {
  EXPECT(apply("ididididnnid", OPAQUE(0u)) == 62 && apply("iiddnniiddnn", OPAQUE(0u)) == 40);
  EXPECT(interpreted == 0);
}
