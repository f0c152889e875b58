// A local object counts as constant only in the fields that nothing can change during the call.
// RUN: %cxx -O2 %s -o %t && %t
// RUN: %cxx -O0 -DUNOPTIMIZED %s -o %t && %t
#include "expect.h"
#include <array>
#include <span>
#ifdef UNOPTIMIZED
#undef FOLDED
#define FOLDED(value) true
#endif

struct Config {
  int width;
  mutable int uses;
  long spare[3];
};
static Config *leaked;
NOINLINE static void touchLeaked() { leaked->width += 1; }

NOINLINE int counting([[always_specialize]] const Config &c) { return FOLDED(c.width) ? c.width + ++c.uses : -1; }
NOINLINE int aliased([[always_specialize]] const Config &c, int *other) {
  *other = 9;
  return c.width;
}
NOINLINE int escaped([[always_specialize]] const Config &c) {
  touchLeaked();
  return c.width;
}
NOINLINE long owned([[always_specialize]] Config c, int turns) {
  bool known = FOLDED(c.width);
  while (turns-- > 0)
    c.spare[turns % 3] += c.width;
  return known ? c.spare[0] : -1;
}
NOINLINE const Config *keep([[always_specialize]] const Config &c) { return &c; }
NOINLINE int total([[always_specialize]] std::span<const int> values) {
  int sum = 0;
  for (int value : values)
    sum += value;
  return FOLDED(sum) ? sum : -1;
}
NOINLINE int previous([[always_specialize]] const int *at) { return at[-1] * 10 + at[0]; }
template <class T> struct Pair {
  T low, high;
};
template <class T> NOINLINE T halves([[always_specialize]] Pair<T> p) {
  return FOLDED(p.low) || FOLDED(p.high) ? p.low * 10 + p.high : -1;
}
Config global{1, 0, {}};
NOINLINE int snapshot([[always_specialize]] Config c) {
  global.width = 0;
  return c.width;
}

int main() {
  Config a{5, 0, {}}, b{5, 0, {}}, c{5, 0, {}};
  for (int turn = 1; turn <= OPAQUE(3); ++turn)
    EXPECT(counting(a) == 5 + turn);
  EXPECT(counting({7, 1, {}}) == 9 && aliased(b, &b.width) == 9);
  leaked = &c;
  EXPECT(escaped(c) == 6 && keep(a) == &a);
  EXPECT(owned({2, 0, {OPAQUE(1L)}}, OPAQUE(4)) == 5 && owned({3, 0, {}}, OPAQUE(1)) == 3);
  global.width = 4;
  EXPECT(snapshot(global) == 4);
  EXPECT(total(std::array{1, 2, 3}) == 6 && total(std::array{4, 5, 6, 7, 8}) == 30);
  EXPECT(halves<int>({OPAQUE(1), 2}) == 12 && halves<int>({3, OPAQUE(4)}) == 34);
  EXPECT(halves<float>({OPAQUE(1.0f), 2}) == 12 && halves<float>({3, OPAQUE(4.0f)}) == 34);
  int row[] = {1, 2, 3};
  if (OPAQUE(true))
    row[0] = 4;
  EXPECT(previous(row + 1) == 42 && previous(row + 2) == 23);
}
