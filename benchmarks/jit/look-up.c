// What the test at the entry costs. A copy of each function has as many instructions as its general body.
#include "../libraries/driver.h"

#include <calltailor/jit.h>

enum { CALLS = 100000 };
#define KEEP(value) __asm__ volatile("" : : "X"(value))

__attribute__((noinline)) void number(CALLTAILOR_JIT_SPECIALIZE long a) { KEEP(a); }
__attribute__((noinline)) void numbers(CALLTAILOR_JIT_SPECIALIZE long a, CALLTAILOR_JIT_SPECIALIZE long b) {
  KEEP(a);
  KEEP(b);
}
__attribute__((noinline)) void pointer(CALLTAILOR_JIT_SPECIALIZE const char *at) { KEEP(*at); }

static const char *texts[64];
static uint64_t work(void) {
  for (int call = 0; call < CALLS; ++call) {
    int which = opaque(call % 64);
    CALL;
  }
  return 0;
}

int main(void) {
  for (int which = 0; which < 64; ++which)
    texts[which] = calltailor_freeze("text", 5);
  return measure(work);
}
