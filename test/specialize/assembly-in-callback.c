// Assembly that may appear once is not multiplied by the inliner when copies call its function directly.
// RUN: %cc -O2 %s -o %t && %t
// RUN: %cc -O0 -DFORCED %s -o %t && %t
#include "expect.h"

#ifdef FORCED
__attribute__((always_inline))
#endif
static int labelled(int x) {
  __asm__ volatile("{disp32} jmp 1f; 1: only$here : nop");
  return x + 1;
}
NOINLINE int apply([[always_specialize]] int (*f)(int), [[always_specialize]] int x) { return f(x); }
// A macro that is removed again can be repeated.
NOINLINE int tidy([[always_specialize]] int x) {
  __asm__ volatile(".macro nothing\n nop\n.endm\n nothing\n.purgem nothing");
  return FOLDED(x);
}
int main(void) { EXPECT(apply(labelled, 1) + apply(labelled, 2) == 5 && tidy(1) && tidy(2)); }
