// A copy sees the addresses that the program sees: of aliases, of an ifunc, and of a function at an odd place.
// RUN: %cc -O2 %s %jit -o %t && %t
// RUN: %cc -O2 -fuse-ld=lld -fno-pic -no-pie %s %jit -o %t && %t
#include "expect.h"
#include <stdint.h>

int count;
extern int sameCount __attribute__((weak, alias("count")));
void usual(void) {}
void hook(void) __attribute__((weak, alias("usual")));
NOINLINE int aliases([[jit_specialize]] int n) {
  count = 1;
  sameCount = n;
  return FOLDED(n) && hook == usual ? count : -1;
}

__attribute__((target_clones("avx2", "default"))) int triple(int x) { return 3 * x; }
NOINLINE int isTriple([[jit_specialize]] int n, int (*f)(int)) { return FOLDED(n) && f == triple; }

__attribute__((optnone, noinline)) uintptr_t lowBits(int (*f)(int)) { return (uintptr_t)f & 3; }
__attribute__((minsize)) int first(int x) { return x + 1; }
__attribute__((minsize)) int second(int x) { return x * x; }
__attribute__((minsize)) int third(int x) { return x * 77; }
NOINLINE uintptr_t tag([[jit_specialize]] int (*f)(int)) { return f(0) > 1 ? 9 : (uintptr_t)f & 3; }

int main(void) {
  EXPECT(aliases(OPAQUE(7)) == 7 && isTriple(OPAQUE(1), OPAQUE(&triple)));
  EXPECT(tag(OPAQUE(&first)) == lowBits(first) && tag(OPAQUE(&second)) == lowBits(second) &&
         tag(OPAQUE(&third)) == lowBits(third));
}
