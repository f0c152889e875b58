// A source location in a default is that of its use, however deep it lies. Elsewhere it is still a constant.
// RUN: %cxx -O0 %s -o %t && %t
// RUN: %cxx -O0 -c %s -o %t.o %says "'strict(int)' specialized"
#include "expect.h"

constexpr int here(int line = __builtin_LINE()) { return line; }
int tag([[always_specialize]] int line) { return line; }
int strict([[must_specialize]] int line) { return line; }
int where(int line = tag(here())) { return line; }
struct Site {
  int line = tag(here(__builtin_LINE()));
};
int main() {
  EXPECT(where() == __LINE__);
  EXPECT(Site{}.line == __LINE__);
  EXPECT(strict(here()) == __LINE__);
}
