// Nothing follows into a weak function, into cold code or for a literal, and running out of budget is silent.
// RUN: %cc -O2 -Werror -c %s -o %t.o && llvm-nm %t.o | FileCheck %s --implicit-check-not=tailored
// RUN: %cc -O2 -Werror %arg-max-clones=1 -DMANY -c %s -o %t.o && llvm-nm %t.o | grep -c hot.tailored | grep -x 1
// CHECK: hot.tailored
#define NOINLINE __attribute__((noinline))
__attribute__((weak)) int replaceable(int x, int by) { return x / by; }
NOINLINE int rare(int x, int by) { return x / by; }
NOINLINE int literal(int x, int by) { return x / by; }
NOINLINE int hot(int x, int by) { return x / by; }

static int entry(int x, [[always_specialize]] int by) {
  if (__builtin_expect(x < 0, 0))
    return rare(x, by);
#ifdef MANY
  x = hot(x, by + 1) + hot(x, by + 2);
#endif
  return replaceable(x, by) + literal(x, 10) + hot(x, by);
}
int use(int x) { return entry(x, 3); }
