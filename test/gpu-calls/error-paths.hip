// A reporter that ends in a trap is not copied into the kernels, unless its call keeps a kernel's array in memory.
// RUN: %hip -O3 -S %s -o %t.s -Rpass-missed=calltailor-eliminate-calls 2>&1 | FileCheck %s --check-prefix=WHY
// RUN: FileCheck %s < %t.s
// RUN: %hip -O3 -S %s -o - %arg-eliminate-calls=on | not grep s_swappc
// WHY: 'fail(float)' not inlined: it is on a path that ends in a trap, where inlining would only add code
// CHECK-LABEL: {{^}}first:
// CHECK: s_swappc
// CHECK-LABEL: {{^}}withArray:
// CHECK-NOT: s_swappc
// CHECK: ScratchSize: 0
#include "device.h"

__device__ float journal[64];
#define TIMES4(x) x x x x
#define REPORT(value) TIMES4(TIMES4(TIMES4(TIMES4(*(volatile float *)journal = value;))))

[[noreturn]] __device__ static void fail(float line) {
  REPORT(line)
  __builtin_trap();
}
[[noreturn]] __device__ static void failWith(const float *values) {
  REPORT(values[0]) REPORT(values[1]) __builtin_trap();
}

extern "C" {
__global__ void first(float *data) {
  if (data[0] < 0)
    fail(1);
  data[LANE] *= 2;
}
__global__ void second(float *data) {
  if (data[0] < 0)
    fail(2);
  data[LANE] *= 3;
}
__global__ void withArray(float *data) {
  float values[] = {data[0], data[1]};
  if (values[0] < 0)
    failWith(values);
  if (values[1] < 0)
    failWith(values);
  data[LANE] *= 4;
}
}
