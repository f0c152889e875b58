// A call that moves into a copy keeps its locals, their addresses, its destructors and its result.
// RUN: %cxx -O2 -g %s %jit -o %t && env CALLTAILOR_JIT=hot=100 timeout 100 %t
// RUN: %cxx -O2 -flto=thin -c %s -o %t.o && %link --driver-mode=g++ -O2 -flto=thin %t.o %jit -o %t
// RUN: env CALLTAILOR_JIT=hot=100 timeout 100 %t
#include "expect.h"
#include <calltailor/jit.h>
#include <string>

static volatile long turns;
static int destroyed;
static void *seen;
struct Guard {
  long cell = 0;
  NOINLINE Guard() { seen = this; }
  NOINLINE ~Guard() { destroyed += seen == this; }
};
NOINLINE static void addTo(long amount) { static_cast<Guard *>(seen)->cell += amount; }

NOINLINE static std::string untilCompiled([[jit_specialize]] long step, bool throws) {
  const Guard guard;
  double half = 0;
  for (turns = 0; !FOLDED(step) || turns % 1000 != 999; turns = turns + 1)
    addTo(step), half += 0.5;
  EXPECT(guard.cell == step * turns && 2 * half == double(turns));
  if (throws)
    throw step;
  return std::string(40, char('a' + step));
}

// The optimizer computes table + offset ahead, which lies in a neighbour.
NOINLINE static long besideTable([[jit_specialize]] const char *table, [[jit_specialize]] long offset, const char *text,
                                 long by) {
  long sum = 0, late = 0;
  for (turns = 0; late < 100 || turns % 4 != 0; late += FOLDED(offset), turns = turns + 1)
    sum += table[text[turns & 3] + offset] / by;
  return sum;
}

struct Machine {
  const char *code;
  long first, second;
};
NOINLINE static long inMemory([[jit_specialize]] Machine machine) {
  const char *code = machine.code;
  long sum = 0;
  bool compiled = false;
  for (int pc = 0;;) {
    bool known = FOLDED(code[pc]);
    switch (code[pc]) {
    case 0: sum += code[pc + 1], pc += 2, turns = turns + 1; break;
    case 1: compiled = known, ++pc; break;
    case 2: pc = compiled ? pc + 2 : code[pc + 1]; break;
    default: return sum;
    }
  }
}

static const char *freeze(const char (&bytes)[32]) { return static_cast<const char *>(calltailor_freeze(bytes, 32)); }

int main() {
  freeze({});
  const long total = besideTable(freeze({1, 2, 3, 4}), OPAQUE(-'0'), OPAQUE(+"0123"), OPAQUE(1));
  EXPECT(total == turns / 4 * 10);
  turns = 0;
  const long sum = inMemory({freeze({0, 5, 1, 2, 0, 3}), OPAQUE(1), OPAQUE(2)});
  EXPECT(sum == 5 * turns);
  EXPECT(untilCompiled(OPAQUE(3), OPAQUE(false)) == std::string(40, 'd') && destroyed == 1);
  try {
    untilCompiled(OPAQUE(4), OPAQUE(true));
  } catch (long step) {
    EXPECT(step == 4 && destroyed == 2);
  }
  EXPECT(destroyed == 2);
}
