// A program is released at each stage of its compile, and other data takes its address. A copy that is running outlives
// the release of its program, and many compiles.
// RUN: %{own} && %cxx -O2 %s %{with-own} -o %t && env CALLTAILOR_JIT=hot=1 %t
#include "compiler.h"

static bool isCopy;
NOINLINE static long scale([[jit_specialize]] const long *by, long x, void (*then)(const long *) = nullptr) {
  const long factor = *by;
  isCopy = FOLDED(factor);
  if (then)
    then(by);
  return factor * x;
}
static const long *freeze(long value) { return static_cast<const long *>(calltailor_freeze(&value, sizeof value)); }
static const long *compiled(long value) {
  const long *by = freeze(value);
  EXPECT(scale(by, OPAQUE(3)) == 3 * value);
  calltailor_jit_wait();
  EXPECT(scale(by, OPAQUE(3)) == 3 * value && isCopy);
  return by;
}

// So much code is lost that copies count their calls, and are freed.
NOINLINE static void releaseAndGoOn(const long *own) {
  calltailor_release(own);
  for (long value = 1; value < 320; ++value)
    calltailor_release(compiled(value));
}

int main() {
  calltailor_release(compiled(1));
  bool isDone = false;
  for (int messages = 0; !isDone; ++messages) {
    const long *by = freeze(7);
    for (int step = 0; step <= messages && !isDone; ++step) {
      EXPECT(scale(by, OPAQUE(3)) == 21);
      await([] { return channel()->Turn != Channel::Compiler; });
      isDone = isCopy;
    }
    calltailor_release(by);
    EXPECT(compiled(100 + messages) == by);
    calltailor_release(by);
  }
  for (const long value : {1001, 1002})
    EXPECT(scale(compiled(value), OPAQUE(2), OPAQUE(+releaseAndGoOn)) == 2 * value);
}
