// A register machine. The benchmark defines its program, BYTECODE, and how many RUNS it makes.
#include "../libraries/driver.h"

struct Step {
  int op, to, from, target;
};
static const struct Step program[] = {BYTECODE, {0}};

// A run-time copy cannot be inlined into its caller. For a like comparison, neither is a compile-time one.
__attribute__((noinline)) static unsigned run(const struct Step *steps, unsigned *r) {
  for (int pc = 0;;) {
    const struct Step s = steps[pc++];
    switch (s.op) {
    case 0: return r[0];
    case 1: r[s.to] += r[s.from]; break;
    case 2: r[s.to] ^= r[s.from] >> 3; break;
    case 3: r[s.to] *= r[s.from] | 1; break;
    case 4: pc = r[s.from] & 16 ? s.target : pc; break;
    }
  }
}

static uint64_t work(void) {
  uint64_t sum = 0;
  const struct Step *steps = DATA(program);
  for (unsigned call = 0; call < RUNS; ++call) {
    unsigned r[8];
    for (unsigned i = 0; i < 8; ++i)
      r[i] = (call + i) * 2654435761u;
    sum = mix(sum, run(steps, r));
  }
  return sum;
}

int main(void) { return measure(work); }
