// When a budget ends or a dispatch stays, the verdict says so, and the program is still right.
// RUN: %cc -O2 %s -o %t %remarks && %t
// CHECK: 'keyed' keeps a loop over constant data: {{.*}} what it switches on is lost, although its cursor is known
// RUN: %cc -O2 %arg-stress=109 %s -o %t -Rpass-missed=calltailor 2>&1 | FileCheck %s --check-prefix=STEPS && %t
// STEPS: 'plain' {{.*}} finding out what it does takes too long
// RUN: %cc -O2 %arg-stress=6 %s -o %t -Rpass-missed=calltailor 2>&1 | FileCheck %s --check-prefix=SIZE && %t
// SIZE: 'plain' {{.*}} it would become too large
#include "expect.h"
static volatile unsigned port;
static unsigned char *volatile watched;
#define HANDLER(n)                                                                                                     \
  case n:                                                                                                              \
    v = v * (2 * (n) + 1) + port;                                                                                      \
    port = v >> ((n) % 13);                                                                                            \
    v ^= port * (n);                                                                                                   \
    break;
#define FOUR(k) HANDLER(k) HANDLER(k + 1) HANDLER(k + 2) HANDLER(k + 3)
#define HANDLERS FOUR('a') FOUR('e') FOUR('i') FOUR('m') FOUR('q')
#define TEXT "abcdefghijklmnopqrstabcdefghijklmnopqrst"

NOINLINE static unsigned plain([[always_specialize]] const char *pc, unsigned v) {
  for (port = 0; *pc;)
    switch (*pc++) { HANDLERS }
  return v;
}
NOINLINE static unsigned keyed([[always_specialize]] const char *pc, unsigned v) {
  unsigned char latch;
  watched = &latch;
  for (port = 0; *pc;) {
    latch = *pc++;
    fflush(stdout);
    switch (latch) { HANDLERS }
  }
  return v;
}
int main(void) {
  unsigned general = plain(OPAQUE((const char *)TEXT), 2);
  EXPECT(keyed(TEXT, OPAQUE(2)) == general);
  EXPECT(plain(TEXT, OPAQUE(2)) == general);
}
