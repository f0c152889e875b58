// Forty rounds of mixing an address compile at once and in little memory.
// UNSUPPORTED: sanitized
// RUN: ulimit -t 10 && ulimit -v 2000000 && %cc -O2 -c %s -o %t.o %says "'mix' specialized: h = &anchor"
#include <stdint.h>
int anchor;
static uintptr_t mix([[always_specialize]] uintptr_t h, [[always_specialize]] int rounds) {
  return rounds ? mix(h ^ (h + rounds), rounds - 1) : h;
}
uintptr_t seed(void) { return mix((uintptr_t)&anchor, 40); }
