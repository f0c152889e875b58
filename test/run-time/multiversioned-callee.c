// A copy calls a multiversioned function. LTO crashes if anything but a call names that.
// DEFINE: %{run} = %s %jit -o %t && %t
// RUN: %cc -O2 %{run}
// RUN: %cc -O0 %{run}
// RUN: %cc -O2 -flto=full -fuse-ld=lld %{run}
// RUN: %cc -O2 -flto=thin -fuse-ld=lld -fPIC %{run}
// RUN: %cc -O0 -flto=thin -fuse-ld=lld %{run}
#include "expect.h"

struct Large {
  long parts[5];
};

__attribute__((target_clones("avx2", "default"))) struct Large spread(struct Large from, double real, long whole) {
  return (struct Large){{from.parts[4], (long)real, whole}};
}

NOINLINE long sum([[jit_specialize]] int n) {
  const struct Large got = spread((struct Large){{[4] = 100}}, 10.0 * n, n);
  return FOLDED(n) ? got.parts[0] + got.parts[1] + got.parts[2] : -1;
}

int main(void) { EXPECT(sum(OPAQUE(3)) == 133); }
