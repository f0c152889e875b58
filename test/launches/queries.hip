// A launch after a query still picks a variant, and the answer holds for each kernel that may run.
// RUN: %launch -O3 %s -o %t && %t
// RUN: %launch -O0 %s -o %t && %t
#include "launch.h"

__global__ void listed([[always_specialize(2)]] int n) { asm volatile("" ::"s"(n)); }
static __global__ void small([[always_specialize]] int n) { asm volatile("" ::"s"(n)); }
__global__ void unmarked(int n) { asm volatile("" ::"s"(n)); }

template <class K> NOINLINE int blocksOf(K kernel, int threads) {
  int blocks = 0;
  EXPECT(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, (const void *)kernel, threads, 0) == 0);
  return blocks;
}

int main() {
  EXPECT(blocksOf(listed, 64) == 4 && blocksOf(unmarked, 64) == 8);
  EXPECT(IS_VARIANT(listed<<<4, 64>>>(OPAQUE(2))));

  int grid = 0, block = 0;
  hipOccupancyMaxPotentialBlockSize(&grid, &block, (const void *)listed, 0, 0);
  EXPECT(grid == 40 && block == 512 && IS_VARIANT(listed<<<grid, block>>>(OPAQUE(2))));

  Attributes found;
  hipFuncGetAttributes(&found, (const void *)listed);
  EXPECT(found.numRegs == 64 && found.version == 90 && IS_VARIANT(listed<<<1, 64>>>(OPAQUE(2))));

  // Its only variant takes no block of 128.
  EXPECT(blocksOf(small, 128) == 8 && blocksOf(small, 64) == 4 && IS_VARIANT(small<<<1, 64>>>(5)));
}
