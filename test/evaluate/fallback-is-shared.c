// A copy that can lose its cursor does not hold the whole interpreter again. Six short programs, each of which may take
// a run-time jump, make the code less than 2.5 times as large as without the mark, and their first steps are compiled.
// RUN: %cc -O2 %s -o %t && %t
// RUN: %cc -O2 -c %s -o %t.marked.o && %cc -O2 -DMARK= -c %s -o %t.plain.o
// RUN: llvm-size %t.plain.o %t.marked.o | awk 'NR == 2 { plain = $1 } NR == 3 { print plain, $1; exit !($1 < 2.5 * plain) }'
#include "expect.h"

#ifndef MARK
#define MARK [[always_specialize]]
#endif
static int interpreted;
static volatile unsigned port, jumps;

#define STEP(n)                                                                                                        \
  case n:                                                                                                              \
    value = value * (2 * (n) + 1) + port;                                                                              \
    port = value >> ((n) % 13);                                                                                        \
    value ^= port * (n);                                                                                               \
    break;
#define STEPS4(n) STEP(n) STEP(n + 1) STEP(n + 2) STEP(n + 3)
#define STEPS16(n) STEPS4(n) STEPS4(n + 4) STEPS4(n + 8) STEPS4(n + 12)
#define STEPS64(n) STEPS16(n) STEPS16(n + 16) STEPS16(n + 32) STEPS16(n + 48)

NOINLINE unsigned run(MARK const unsigned char *code, const unsigned char *const *handler, unsigned value) {
  for (;;) {
    unsigned char operation = *code++;
    interpreted += !FOLDED(operation);
    switch (operation) {
    case 0: return value;
    case 1:
      if (*handler)
        code = *handler, ++jumps;
      break;
      STEPS64(2) STEPS64(66)
    }
  }
}

#define TRY(text)                                                                                                      \
  interpreted = 0, result = run((const unsigned char *)text, &none, 5);                                                \
  EXPECT(interpreted == 0);                                                                                            \
  port = 0;                                                                                                            \
  EXPECT(result == run(OPAQUE((const unsigned char *)text), &none, 5));                                                \
  port = 0;

const unsigned char *none;

int main(void) {
  unsigned result;
  TRY("a\1b")
  TRY("c\1d")
  TRY("e\1f") TRY("g\1h") TRY("i\1j") TRY("k\1l") const unsigned char *other = OPAQUE((const unsigned char *)"xy");
  result = run((const unsigned char *)"a\1b", &other, 5), port = 0;
  EXPECT(result == run(OPAQUE((const unsigned char *)"axy"), &none, 5));
}
