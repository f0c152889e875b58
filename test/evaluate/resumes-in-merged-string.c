// The linker may make one string the tail of another, so a cursor that equals a resume point can still run out of it.
// RUN: %cc -O2 %s -o %t %remarks && %t
// RUN: %cc -O2 -fuse-ld=lld -Wl,-O2 %s -o %t && %t
// CHECK: 'run' {{has a loop evaluated|is evaluated in part}}
#include "expect.h"
struct Task {
  const char *pc;
  int turns;
};
NOINLINE static int run([[always_specialize]] const char *start, struct Task *task) {
  const char *pc = task->pc ? task->pc : start;
  int sum = 0;
  for (;;)
    switch (*pc++) {
    case 0: task->pc = 0; return sum;
    case 'y': task->pc = pc; return sum;
    case '<':
      if (task->turns-- > 0)
        pc -= 5;
      break;
    case 'a': sum += 1; break;
    case 'b': sum = sum * 3 + 10; break;
    case 'c': sum ^= 100; break;
    }
}
int main(void) {
  struct Task task = {0, 1};
  EXPECT(run("abcy<a", OPAQUE(&task)) == (13 ^ 100));
  EXPECT(run("y<a", OPAQUE(&task)) == (13 ^ 100));
}
