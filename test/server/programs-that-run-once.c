// A server freezes each request's program, runs it once and releases it. They share one address, and still
// their counts do not add up.
// RUN: %cc -O2 %s %jit -o %t && env CALLTAILOR_JIT=log,hot=1000 %t 2>&1 | count 0
#include "expect.h"
#include <calltailor/jit.h>

NOINLINE static unsigned run([[jit_specialize]] const char *program, unsigned x) {
  for (; *program; ++program)
    x = *program & 1 ? x * *program + 1 : x ^ x >> (*program & 15);
  return x;
}

int main() {
  volatile unsigned sink;
  for (int request = 0; request < 3000; ++request) {
    char text[32];
    const char *program = calltailor_freeze(text, 1 + sprintf(text, "select %d", request));
    sink = run(program, request);
    calltailor_jit_wait();
    calltailor_release(program);
  }
}
