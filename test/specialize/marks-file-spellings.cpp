// An operator matches with or without its blank, and a name in either normal form of Unicode.
// RUN: printf '[always_specialize]\nfun:Scale::operator ( )=by\nfun:cafe\314\201=the\314\201\n' > %t.marks
// RUN: %cxx -O2 %arg-marks=%t.marks %s -o %t && %t
#include "expect.h"

struct Scale {
  NOINLINE int operator()(int x, int by) const { return FOLDED(by) ? x / by : 0; }
};
NOINLINE int café(int x, int thé) { return FOLDED(thé) ? x * thé : 0; }

int main() {
  EXPECT(Scale()(OPAQUE(15), 3) == 5 && Scale()(OPAQUE(15), 5) == 3);
  EXPECT(café(OPAQUE(2), 3) == 6 && café(OPAQUE(2), 5) == 10);
}
