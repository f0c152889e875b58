// A table of offsets between labels works as one of labels does. A copy that keeps its dispatch gets a switch.
// RUN: %cc -O2 %s -o %t && %t
// RUN: %cc -O0 %s -o %t -Rpass=calltailor 2>&1 | FileCheck %s && %t unoptimized
// CHECK: 'run' specialized
#include "expect.h"

static int interpreted;

NOINLINE static int run([[always_specialize]] const unsigned char *at, int x) {
  static const int offsets[] = {&&stop - &&stop, &&add - &&stop, &&twice - &&stop};
#define NEXT goto *(interpreted += !FOLDED(*at), &&stop + offsets[*at++])
  NEXT;
add:
  x += 1;
  NEXT;
twice:
  x *= 2;
  NEXT;
stop:
  return x;
}
static const unsigned char first[] = {1, 2, 1, 0}, second[] = {2, 2, 0};

int main(int count, char **) {
  EXPECT(run(first, OPAQUE(3)) == 9 && run(second, OPAQUE(3)) == 12);
  EXPECT(interpreted == 0 || count > 1);
}
