// A handler that no program runs loses its code, but keeps an address of its own. Otherwise a throw from the next one
// finds no record for unwinding.
// RUN: %cxx -Os -fuse-ld=lld %s -o %t %remarks && %t
// CHECK: is made smaller
#include "expect.h"

static void unused(int &x) { x = x * x + 7; }
static void check(int &x) {
  if (x > 50)
    throw x;
}
static void add(int &x) { x += 20; }
static void twice(int &x) { x = x * 2 + x / 3 - x % 5; }
static void (*const handlers[])(int &) = {unused, check, add, twice};

NOINLINE static int run([[always_specialize]] const char *program, int x) {
  for (; *program; ++program)
    handlers[*program - '0'](x);
  return x;
}
int main() {
  try {
    run("22212323233232", OPAQUE(1));
    run("3232323212323", OPAQUE(1));
  } catch (int thrown) {
    return thrown != 61;
  }
  return 1;
}
