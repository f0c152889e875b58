// Released memory leaves no stale code, even where a key only reaches it, and makes room for more copies.
// RUN: %cc -O2 %s %jit -o %t && %t
#include "expect.h"
#include <calltailor/jit.h>

NOINLINE static int first([[jit_specialize]] const int *at) { return FOLDED(*at) ? *at : -*at; }
NOINLINE static int reached([[jit_specialize]] const int *const *at) { return FOLDED(**at) ? **at : -**at; }
static const int *freeze(int value) { return calltailor_freeze(&value, sizeof value); }

int main(void) {
  const int *inner = freeze(1), *const *outer = calltailor_freeze(&inner, sizeof inner);
  EXPECT(reached(outer) == 1);
  calltailor_release(inner);
  EXPECT(freeze(2) == *outer && reached(outer) == 2); // The same address has other data.

  for (int round = 1; round <= 1100; ++round) { // More than the budget of one function.
    const int *frozen = freeze(round);
    EXPECT(first(frozen) == round);
    calltailor_release(frozen);
  }

  calltailor_arena *arena = calltailor_arena_create();
  int *open = calltailor_arena_allocate(arena, sizeof *open);
  for (*open = 1; *open < 3; ++*open)
    EXPECT(first(open) == -*open);
  calltailor_arena_freeze(arena);
  EXPECT(first(open) == 3);
}
