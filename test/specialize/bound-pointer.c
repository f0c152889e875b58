// A copy writes to the global that its original wrote to through an argument, and callers must know.
// RUN: %cc -O2 %s -o %t && %t
#include "expect.h"

int cell;
NOINLINE static void set([[always_specialize]] int *where, int value) { *where = value; }
int main(void) {
  int other = 0;
  cell = 1;
  set(&cell, OPAQUE(2));
  set(OPAQUE(&other), 3);
  EXPECT(cell == 2 && other == 3);
}
