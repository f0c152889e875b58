// A marks file takes listed values as the source spells them.
// RUN: sed -n 's|^// MARKS: ||p' %s > %t.marks && %cxx -O2 %arg-marks=%t.marks %s -o %t && %t
// MARKS: [always_specialize]
// MARKS: fun:byCharacter=c(',', '#', '=', ')', '\n', '\'', '\xff') # it's a comment
// MARKS: fun:byNumber=n(15u, 1'000L, wide, sizes::narrow, HUGE)
#include "expect.h"

#define HUGE (0x4000U)
constexpr unsigned wide = 255;
namespace sizes {
const int narrow = wide / 51;
}
NOINLINE bool byCharacter(char c) { return FOLDED(c); }
NOINLINE bool byNumber(unsigned n) { return FOLDED(n); }
int main() {
  for (char c : ",#=)\n'\xff")
    EXPECT(byCharacter(OPAQUE(c)) == (c != 0));
  const unsigned listed[] = {15, 1000, 255, 5, 0x4000};
  for (unsigned n : listed)
    EXPECT(byNumber(OPAQUE(n)) && !byNumber(OPAQUE(n + 1)));
}
