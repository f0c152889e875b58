// Inlining everything here would make 4^12 copies. The budget stops it, quickly, with a remark.
// UNSUPPORTED: sanitized
// RUN: (ulimit -v 3000000; timeout 30 %hip -O3 -S %s -o %t.s -Rpass-missed=calltailor-eliminate-calls) 2>&1 | FileCheck %s
// RUN: test $(wc -l < %t.s) -lt 400000
// CHECK: remark: {{.*}}max-inline-size
#include "device.h"

template <int Level> __device__ float tree(float x, const float *in) {
  if constexpr (Level == 0)
    return x * in[int(x) & 63];
  else
    return tree<Level - 1>(tree<Level - 1>(tree<Level - 1>(tree<Level - 1>(x, in), in + 1), in + 2), in + 3);
}
__global__ void grow(float *out, const float *in) { out[LANE] = tree<12>(in[LANE], in); }
