// A helper that moves the cursor gets structs by value. Whatever it does with them, the caller's stay as they were.
// RUN: %cc -O2 %s -o %t %remarks && %t
// CHECK: 'run' has a loop evaluated: at = "41404124"
#include "expect.h"

struct Set {
  int has[8];
};
// Skips characters that are in the two sets by turns.
NOINLINE static const char *skip(const char *at, struct Set now, struct Set next) {
  return *at && now.has[*at & 7] ? skip(at + 1, next, now) : at;
}
NOINLINE static long run([[always_specialize]] const char *at, long x) {
  struct Set odd = {{0, 1}}, even = {{0, 0, x}};
  while (*at) {
    x = *at == '4' ? x + odd.has[1] + 1 : x * 2 + even.has[x & 7];
    at = skip(at + 1, odd, even);
  }
  return x;
}
int main() { EXPECT(run("41404124", OPAQUE(1L)) == 14); }
