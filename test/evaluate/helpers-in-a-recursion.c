// Helpers that are part of a recursion are entered at each of their calls, also once no new data is read.
// RUN: %cc -O2 %s -o %t && %t
#include "expect.h"

struct Field {
  int scale;
  const struct Field *nested;
};
struct Walk {
  const struct Field *at;
  int sum, unfolded;
};
static void walk([[always_specialize]] const struct Field *fields, struct Walk *outer, int x);

NOINLINE static void add(struct Walk *state, int x) {
  if (state->at->nested)
    walk(state->at->nested, state, x);
  state->sum += state->at->scale * x;
  state->unfolded += !FOLDED(state->at->scale);
  ++state->at;
}
#define PASS_ON(name, next)                                                                                            \
  NOINLINE static void name(struct Walk *state, int x) { next(state, x); }
PASS_ON(third, add)
PASS_ON(second, third)
PASS_ON(first, second)

NOINLINE static void walk(const struct Field *fields, struct Walk *outer, int x) {
  struct Walk state = {fields, 0, 0};
  while (state.at->scale)
    first(&state, x);
  for (state.at = fields; state.at->scale;)
    first(&state, x + 1);
  outer->sum += state.sum;
  outer->unfolded += state.unfolded;
}
int main(void) {
  static const struct Field point[] = {{3, 0}, {5, 0}, {0, 0}};
  struct Walk total = {0, 0, 0};
  walk(point, &total, OPAQUE(2));
  EXPECT(total.sum == 40 && total.unfolded == 0);
}
