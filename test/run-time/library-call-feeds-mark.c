// What a library function copies from frozen text is a constant for the marked function that gets it.
// RUN: %cc -O2 %s %jit -o %t && %log %t
// RUN: %cc -O2 %arg-check %s %jit -o %t && %log %t
#include "expect.h"
#include <calltailor/jit.h>
#include <string.h>

struct Step {
  int kind;
  char name[8];
};

NOINLINE static int knows([[always_specialize]] const char *text) { return FOLDED(*text); }

NOINLINE int run([[jit_specialize]] const struct Step *step) {
  int known = 0;
  for (; step->kind; ++step) {
    char text[16];
    if (step->kind == 1)
      strcpy(text, step->name);
    else
      snprintf(text, sizeof text, "%s", step->name);
    known += knows(text);
  }
  return known;
}

int main(void) {
  const struct Step steps[] = {{OPAQUE(1), "one"}, {OPAQUE(2), "two"}, {0}};
  EXPECT(run(calltailor_freeze(steps, sizeof steps)) == 2);
}
