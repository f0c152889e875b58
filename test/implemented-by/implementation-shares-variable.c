// A function's address in a variable stays that function's, even if its implementation uses another field there.
// RUN: %cc -O2 %s -o %t && %t
#include "expect.h"

int twice(int x);
struct {
  volatile int calls;
  int (*handler)(int);
} state = {0, twice};
static int fastTwice(int x) { return ++state.calls, 2 * x; }
[[implemented_by(fastTwice)]] int twice(int x) { return x + x; }
int main() {
  EXPECT(state.handler == twice);
  EXPECT(state.handler(OPAQUE(4)) == 8 && state.calls == 1);
}
