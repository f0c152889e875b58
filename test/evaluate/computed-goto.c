// An interpreter that dispatches through a table of label addresses is copied and compiled like one with a switch.
// RUN: %cc -O2 %s -o %t && %t
// RUN: %cc -O2 -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not=indirectbr
// CHECK: define {{.*}}@main(
#include "expect.h"

enum { Stop, Count, Again };
static int interpreted;

NOINLINE static unsigned run([[always_specialize]] const unsigned char *at, unsigned left) {
  static const void *const handlers[] = {&&stop, &&count, &&again};
  unsigned total = 0;
#define NEXT                                                                                                           \
  do {                                                                                                                 \
    interpreted += !FOLDED(*at);                                                                                       \
    goto *handlers[*at++];                                                                                             \
  } while (0)
  NEXT;
count:
  total += left--;
  NEXT;
again:
  if (left)
    at -= *at;
  else
    ++at;
  NEXT;
stop:
  return total;
}
static const unsigned char singly[] = {Count, Again, 2, Stop}, pairwise[] = {Count, Count, Again, 3, Stop};

int main(void) {
  EXPECT(run(singly, OPAQUE(100)) == 5050 && run(pairwise, OPAQUE(10)) == 55);
  EXPECT(interpreted == 0);
}
