// A link merges a tail recursion that the compile has merged already. The calls that stay are still tail calls.
// RUN: %cc -O2 -flto -c %s -o %t.library.o && %cc -O0 -flto -DCALLER -c %s -o %t.caller.o
// RUN: %link -O2 -flto %t.library.o %t.caller.o -o %t && ulimit -s 1024 && %t
#include "expect.h"

struct Machine {
  unsigned sum, mode;
};
NOINLINE unsigned run([[always_specialize]] const char *code, unsigned value, unsigned turns);
static const char first[] = "smm1", second[] = "ddm2s31dm";

#ifdef CALLER
int main(void) {
  EXPECT(run(first, 1, OPAQUE(200000U)) == run(OPAQUE(&first[0]), 1, OPAQUE(200000U)));
  EXPECT(run(second, 1, OPAQUE(200000U)) == run(OPAQUE(&second[0]), 1, OPAQUE(200000U)));
}
#else
const char *volatile chosen = "sd";
__attribute__((weak)) const char *skip(const char *at, struct Machine *machine) { return machine->sum += *at, at + 1; }

NOINLINE unsigned again([[always_specialize]] const char *code, unsigned value, unsigned turns) {
  return run(code, value * 31 + 10, turns);
}
NOINLINE unsigned run([[always_specialize]] const char *code, unsigned value, unsigned turns) {
  struct Machine machine = {2, 1};
  for (const char *at = code; *at;)
    switch (*at++) {
    case '1':
      if (turns)
        return run(second, value, turns - 1);
      break;
    case '2':
      if (turns && value % 3)
        return run(first, value, turns - 1);
      break;
    case '3':
      if (turns)
        return run(chosen, value, turns - 1);
      break;
    case 's': at = skip(at, &machine); break;
    case 'd': value ^= value << 2; break;
    case 'm': value += machine.mode == 1 ? machine.sum : value / 3; break;
    }
  value = value * 31 + machine.sum;
  return turns ? again(code, value, turns - 1) : value;
}
#endif
