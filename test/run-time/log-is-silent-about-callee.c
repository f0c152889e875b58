// The frozen program goes to a callee that keeps its labels in the data. Either that callee is compiled, or the log
// names it. A compile that gains nothing must not look like a success.
// RUN: %cc -O2 %s %jit -o %t && env CALLTAILOR_JIT=log,eager %t 2>&1 | FileCheck %s
// CHECK: {{match_here|all compiled}}
#include "expect.h"
#include <calltailor/jit.h>

struct Op {
  const void *label;
  char letter;
};
static const void *const *known;
static int interpreted;

NOINLINE static int match_here(const struct Op *pc, const char *text) {
  static const void *const labels[] = {&&letter, &&accept};
  if (!pc)
    return known = labels, 0;
  goto * pc->label;
letter:
  interpreted += !FOLDED(pc->letter);
  if (*text++ != pc++->letter)
    return 0;
  goto * pc->label;
accept:
  return 1;
}
NOINLINE static int search([[jit_specialize]] const struct Op *pattern, const char *text) {
  for (int at = 0; text[at]; ++at)
    if (match_here(pattern, text + at))
      return at;
  return -1;
}
int main(void) {
  match_here(OPAQUE((struct Op *)NULL), NULL);
  struct Op pattern[] = {{known[0], 'a'}, {known[0], 'b'}, {known[1]}};
  EXPECT(search(calltailor_freeze(pattern, sizeof pattern), OPAQUE(&"xaxab"[0])) == 3);
  if (!interpreted)
    puts("all compiled");
}
