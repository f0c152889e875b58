// Handlers that tail-call one another keep the cursor when a run-time condition picks between two constant successors.
// RUN: %cc -O2 %s -o %t && %t
#include "expect.h"

union Cell;
typedef unsigned Handler(const union Cell *, unsigned, unsigned);
union Cell {
  Handler *run;
  long distance;
};
static int interpreted;

#define HANDLER(name) static unsigned name([[always_specialize]] const union Cell *at, unsigned total, unsigned left)
#define GO(to) [[clang::musttail]] return (to)->run(to, total, left)

HANDLER(stop) { return total; }
HANDLER(count) {
  interpreted += !FOLDED(at[1].run == stop);
  total += left--;
  GO(at + 1);
}
HANDLER(again) {
  at += left ? at[1].distance : 2;
  GO(at);
}
static const union Cell singly[] = {{count}, {again}, {.distance = -1}, {stop}};
static const union Cell pairwise[] = {{count}, {count}, {again}, {.distance = -2}, {stop}};

int main(void) {
  EXPECT(singly->run(singly, 0, OPAQUE(100)) == 5050 && pairwise->run(pairwise, 0, OPAQUE(10)) == 55);
  EXPECT(interpreted == 0);
}
