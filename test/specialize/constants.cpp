// Every kind of constant gets a copy, and equal constants share one however they are found.
// RUN: %cxx -O2 %s -o %t && %t
// RUN: llvm-nm -C %t | grep -c ' twice(int) (.tailored' | grep -x 1
#include "expect.h"
#include <cmath>

enum class Mode : short { A, B = -3 };
struct Shape {
  int width = 4, height = 5;
  int area() const { return 20; }
  int sides() const { return 4; }
};
static int first = 1, second = 2;

NOINLINE static int sign([[always_specialize]] double x) { return FOLDED(x) ? std::signbit(x) : -1; }
NOINLINE static int mode([[always_specialize]] Mode m) { return FOLDED(m) ? int(m) : -1; }
NOINLINE static int which([[always_specialize]] int *p) {
  const int found = p == &first ? 1 : p == nullptr ? 0 : 2;
  return FOLDED(found) ? found : -1;
}
NOINLINE static int field(const Shape &s, [[always_specialize]] int Shape::*member) {
  const bool isWidth = member == &Shape::width;
  return FOLDED(isWidth) ? s.*member : -1;
}
NOINLINE static int method(const Shape &s, [[always_specialize]] int (Shape::*member)() const) {
  const int value = (s.*member)();
  return FOLDED(value) ? value : -1;
}
NOINLINE static int callback([[always_specialize]] int (*f)()) {
  const int value = f();
  return FOLDED(value) ? value : -1;
}
NOINLINE static int wide(char, [[always_specialize]] __int128 n) { return FOLDED(n) ? int(n >> 64) : -1; }
NOINLINE static int twice([[always_specialize]] int n) { return FOLDED(n) ? OPAQUE(2) * n : -1; }
static int wrapper(int n) { return twice(n + 1); }
constexpr int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
constexpr int echo([[always_specialize]] int n) { return n; }
constexpr int context() { return echo(__builtin_is_constant_evaluated()); }
static_assert(context() == 1);

int main() {
  int atRunTime = OPAQUE(0) + context();
  EXPECT(atRunTime == 0);
  const Shape shape;
  EXPECT(sign(0.0) == 0 && sign(-0.0) == 1 && mode(Mode::A) == 0 && mode(Mode::B) == -3);
  EXPECT(which(&first) == 1 && which(&second) == 2 && which(nullptr) == 0);
  EXPECT(field(shape, &Shape::width) == 4 && field(shape, &Shape::height) == 5);
  EXPECT(method(shape, &Shape::area) == 20 && method(shape, &Shape::sides) == 4);
  EXPECT(callback([] { return 7; }) == 7 && callback([] { return 8; }) == 8);
  EXPECT(wide(0, __int128(3) << 64) == 3 && wide(0, 9) == 0);
  EXPECT(twice(55) == 110 && wrapper(54) == 110 && twice(fibonacci(10)) == 110 && twice(OPAQUE(1)) == -1);
}
