// A constant reaches the version that the resolver picks, and each version tests its value list.
// RUN: %cc -O2 -Werror %s -o %t && %t
// RUN: %cc -O2 -c -DVECTOR %s -o %t.o %says "it is multiversioned, and on this target or with its vectors only the loader can choose the version"
#include "expect.h"

#define CLONES __attribute__((target_clones("avx2", "default")))
CLONES int total(const int *items, [[always_specialize(3, 4)]] int count) {
  int sum = 0;
  for (int i = 0; i < count; ++i)
    sum += items[i];
  return FOLDED(count) ? sum : -sum;
}

// Every x86-64 has SSE2.
__attribute__((target("default"))) int scale(int x, [[always_specialize]] int by) { return 0; }
__attribute__((target("sse2"))) int scale(int x, [[always_specialize]] int by) { return FOLDED(by) ? x * by : -1; }

#ifdef VECTOR
typedef int Four __attribute__((vector_size(16)));
CLONES Four divide(Four x, [[always_specialize]] int by) { return x / by; }
Four third(Four x) { return divide(x, 3); }
#endif

int main(void) {
  const int items[] = {1, 2, 3, 4};
  EXPECT(total(items, OPAQUE(3)) == 6 && total(items, OPAQUE(4)) == 10 && total(items, OPAQUE(2)) == -3);
  EXPECT(total(items, 2) == 3);
  EXPECT(scale(OPAQUE(2), 3) == 6 && scale(OPAQUE(2), 5) == 10 && scale(2, OPAQUE(5)) == -1);
}
