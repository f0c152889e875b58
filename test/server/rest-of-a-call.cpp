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

int main() {
  EXPECT(untilCompiled(OPAQUE(3), OPAQUE(false)) == std::string(40, 'd') && destroyed == 1);
  try {
    untilCompiled(OPAQUE(4), OPAQUE(true));
  } catch (long step) {
    EXPECT(step == 4 && destroyed == 2);
  }
  EXPECT(destroyed == 2);
}
