// A launch that works on the general kernel works with a mark, and leaves the same error behind.
// RUN: %launch -O2 -c -DSETUP %s -o %t.setup.o && %launch -O2 -c %s -o %t.o && clang++ %t.setup.o %t.o -o %t && %t
// RUN: %launch -O0 -c %s -o %t.o && clang++ %t.setup.o %t.o -o %t && %t
#include "launch.h"

__global__ void spread(int step);
void setUp();

#ifdef SETUP
void setUp() { hipFuncSetAttribute((const void *)spread, 8, 100); } // This file does not see the mark.
#else
__global__ void spread([[always_specialize(2)]] int step) { asm volatile("" ::"s"(step)); }
int main() {
  setUp();
  EXPECT(IS_VARIANT(spread<<<1, 64>>>(2)));
  EXPECT(!IS_VARIANT(spread<<<1, 64, 100>>>(2)) && hipGetLastError() == 0);

  // The variant needs more registers for each thread.
  PICKED(spread<<<1, 1024>>>(2))->mostThreads = 512;
  EXPECT(IS_VARIANT(spread<<<1, OPAQUE(512)>>>(2)) && !IS_VARIANT(spread<<<1, 1024>>>(2)) && hipGetLastError() == 0);

  // An earlier error stays, and so does one that the general kernel has too.
  lastError = 9;
  EXPECT(!IS_VARIANT(spread<<<1, 1024>>>(2)) && hipGetLastError() == 9);
  spread<<<1, 64, 101>>>(2);
  EXPECT(hipGetLastError() == 701);

  // Any file may give the node of a graph another argument.
  capturing = 1;
  EXPECT(!IS_VARIANT(spread<<<1, 64>>>(2)));
}
#endif
