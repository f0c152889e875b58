// A long chain that only hands its constants on is not charged to the module.
// RUN: %cc -O0 -Werror %arg-max-clones=20 %s -o %t && %t
#include "expect.h"

static int f0([[always_specialize]] int k) { return FOLDED(k); }
#define LINK(name, next)                                                                                               \
  static int name([[always_specialize]] int k) { return next(k + 1); }
// clang-format off
LINK(f1, f0) LINK(f2, f1) LINK(f3, f2) LINK(f4, f3) LINK(f5, f4) LINK(f6, f5) LINK(f7, f6) LINK(f8, f7) LINK(f9, f8)
LINK(g0, f9) LINK(g1, g0) LINK(g2, g1) LINK(g3, g2) LINK(g4, g3) LINK(g5, g4) LINK(g6, g5) LINK(g7, g6) LINK(g8, g7)
LINK(h0, g8) LINK(h1, h0) LINK(h2, h1) LINK(h3, h2) LINK(h4, h3) LINK(h5, h4) LINK(h6, h5) LINK(h7, h6) LINK(h8, h7)
#define FIVE(k) h8(k) + h8(k + 1) + h8(k + 2) + h8(k + 3) + h8(k + 4)
int main(void) { EXPECT(FIVE(0) + FIVE(5) + FIVE(10) + FIVE(15) == 20); }
