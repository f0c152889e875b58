// A resolver that the program has written runs once, when the loader calls it.
// UNSUPPORTED: unmarked
// RUN: %cc -O2 %s -o %t && %t
#include "expect.h"

static volatile int runs;
static int scale([[always_specialize]] int by, int x) { return by * x; }
static void *resolve(unsigned long) { return ++runs, scale; }
int chosen(int, int) __attribute__((ifunc("resolve")));
int (*volatile kept)(int, int) = chosen;

int main(int count, char **) {
  int before = runs;
  EXPECT(chosen(3, count) == 3 && runs == before);
}
