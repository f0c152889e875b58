// "#pragma unroll" over a marked count holds in the variants, and stops no -Werror build in the general kernel.
// RUN: %hip -O3 -Werror -S %s -o - | FileCheck %s
// CHECK-COUNT-2: .private_segment_fixed_size: 0
// A loop that no mark could unroll still gets LLVM's warning.
// RUN: %hip -O3 -DUNMARKED -S %s -o %t.s 2>&1 | grep -c 'warning: loop not unrolled' | grep -x '[1-3]'
#include "device.h"

__global__ void butterfly(float *data, [[always_specialize(4, 8)]] int size, int other) {
  float held[8];
#pragma unroll
  for (int i = 0; i < size; ++i)
    held[i] = data[i * 64 + LANE];
#pragma unroll
  for (int gap = 1; gap < size; gap *= 2)
#pragma unroll
    for (int i = 0; i < size; ++i)
      held[i] += held[i ^ gap];
#pragma unroll
  for (int i = 0; i < size; ++i)
    data[i * 64 + LANE] = held[i];
#ifdef UNMARKED
#pragma unroll
  for (int gap = 1; gap < other; gap *= 2)
    data[gap] = 0;
#endif
}
