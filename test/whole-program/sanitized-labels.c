// A link survives a general body that has become dead, although AddressSanitizer keeps its table of labels.
// RUN: %cc -O2 -flto -fsanitize=address -c %s -o %t.o
// RUN: %link -flto -fsanitize=address %t.o -o %t && env ASAN_OPTIONS=detect_leaks=0 %t
// UNSUPPORTED: sanitized
#include "expect.h"

NOINLINE int choose([[always_specialize]] int way, int x) {
  static const int labels[] = {(int)(&&triple - &&triple), (int)(&&add - &&triple)};
  int folded = FOLDED(way);
  goto *(&&triple + labels[way & 1]);
triple:
  return x * 3 + folded;
add:
  return x + 7 + folded;
}

int main(void) { EXPECT(choose(0, OPAQUE(2)) == 7 && choose(1, OPAQUE(2)) == 10); }
