// A field of a context object stays constant although the callee writes to an array member at a run-time index.
// RUN: %cc -O2 %s -o %t && %t
#include "expect.h"

struct Search {
  const char *wanted;
  int found;
  int places[16];
};

NOINLINE static int collect([[always_specialize]] struct Search *search, const char *text) {
  int known = FOLDED(*search->wanted);
  for (int at = 0; text[at] && search->found < 16; ++at)
    if (text[at] == *search->wanted)
      search->places[search->found++ & 15] = at;
  return known;
}

int main(void) {
  struct Search commas = {","}, dots = {"."};
  EXPECT(collect(&commas, OPAQUE((const char *)"a,b.c,d")) && commas.found == 2 && commas.places[1] == 5);
  EXPECT(collect(&dots, OPAQUE((const char *)"a,b.c,d")) && dots.found == 1 && dots.places[0] == 3);
}
