// A function has one address, inside its implementation too. Only what the implementation calls is the original.
// RUN: %cc -O0 %s -o %t && %t
// RUN: %cc -O2 %s -o %t && %t
#include "expect.h"

typedef int (*Handler)(int);
int twice(int x);
Handler shared = twice, stored;
static int same;
NOINLINE static int apply(Handler handler, int x) { return handler(x); }
static int loudTwice(int x) {
  stored = twice;
  same = shared == twice;
  return shared(x) + apply(twice, x) + 1000;
}
[[implemented_by(loudTwice)]] int twice(int x) { return x + x; }

// The implementation calls through no pointer, so what its table names is not its own code.
int half(int x);
static int viaHalf(int x) { return half(x); }
struct {
  volatile int calls;
  Handler other;
} table = {0, viaHalf};
static int countedHalf(int x) { return ++table.calls, x / 2; }
[[implemented_by(countedHalf)]] int half(int x) { return x / 2; }

int main(void) {
  EXPECT(twice(OPAQUE(1)) == 1004 && same && stored == twice && shared == twice);
  EXPECT(stored(2) == 1008 && apply(OPAQUE(&twice), 3) == 1012);
  EXPECT(table.other(OPAQUE(8)) == 4 && table.calls == 1);
}
