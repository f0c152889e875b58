// Marks on templates, packs, late definitions and lambdas reach the body, at every level.
// must_specialize proves it: a mark that got lost would leave the operand no immediate.
// RUN: %cxx -O0 -g %s -o %t && %t
// RUN: %cxx -O1 %s -o %t && %t
// RUN: %cxx -O2 -fpass-plugin=%passes %s -o %t && %t
#include "expect.h"

#define IMMEDIATE(n)                                                                                                   \
  ({                                                                                                                   \
    int value;                                                                                                         \
    asm("movl %1, %0" : "=r"(value) : "i"(n));                                                                         \
    value;                                                                                                             \
  })
namespace {
struct Pair {
  int low, high;
};
struct Base {
  int held;
  NOINLINE Base([[must_specialize]] int n) : held(IMMEDIATE(n)) {}
};
struct Derived : virtual Base {
  NOINLINE Derived([[must_specialize]] int n) : Base(n + 1) {}
  NOINLINE int operator()([[must_specialize]] int n) const { return IMMEDIATE(n) + held; }
};
template <class T> struct Box {
  static int get(T n);
};
template <class T> NOINLINE int Box<T>::get([[must_specialize]] T n) { return IMMEDIATE(n); }
template <class... T> NOINLINE int sum([[must_specialize]] T... n) { return IMMEDIATE((n + ...)); }
NOINLINE int packed(double, [[must_specialize]] Pair p) { return IMMEDIATE(p.high - p.low); }
NOINLINE int reassigned([[must_specialize]] int n) {
  n &= 7;
  if (n > 4)
    n = 4;
  return IMMEDIATE(n);
}
__attribute__((always_inline)) inline int forwarded(int n) { return reassigned(n); }
constexpr int triangle(int n) { return n ? n + triangle(n - 1) : 0; }
} // namespace

int main() {
  EXPECT(Derived(1)(10) == 12 && Derived(2)(20) == 23);
  EXPECT(Box<int>::get(3) == 3 && Box<int>::get(triangle(4)) == 10 && sum(1, 2) == 3 && sum(3, 4) == 7);
  EXPECT(packed(0, {1, 5}) == 4 && packed(0, {2, 9}) == 7);
  EXPECT(reassigned(10) == 2 && forwarded(15) == 4);
  auto generic = []([[must_specialize]] auto n) NOINLINE { return IMMEDIATE(n); };
  EXPECT(generic(5) == 5 && generic(6) == 6);
}
