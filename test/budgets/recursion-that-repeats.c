// A recursion that runs the same program again is not written out level after level, and its tail calls stay jumps.
// RUN: %cc -O2 %s -o %t %remarks
// RUN: ulimit -s 1024 && %t
#include "expect.h"

struct Machine {
  const char *code, *pc;
};

static unsigned run([[always_specialize]] struct Machine *m, unsigned sum, unsigned turns);

NOINLINE static unsigned again([[always_specialize]] struct Machine *m, unsigned sum, unsigned turns) {
  m->pc = m->code;
  return run(m, sum, turns - 1);
}

NOINLINE static unsigned run(struct Machine *m, unsigned sum, unsigned turns) {
  unsigned weights[5] = {sum % 3, 1, 0, 2, sum % 7};
  while (*m->pc)
    sum = *m->pc++ == '+' ? sum + weights[sum % 5] : sum * 3;
  return turns ? again(m, sum, turns) : sum;
}

int main(void) {
  static const char code[] = "+**+";
  struct Machine known = {code, code}, hidden = {OPAQUE(&code[0]), OPAQUE(&code[0])};
  // CHECK: [[@LINE+1]]:{{.*}}'run' has a loop evaluated: m = {...}; {{[0-9]?[0-9]}} iterations
  unsigned sum = run(&known, OPAQUE(1u), OPAQUE(1000000u));
  EXPECT(sum == run(&hidden, OPAQUE(1u), OPAQUE(1000000u)));
}
