// A large helper that many kernels share is copied only into those that gain by it.
// RUN: %hip -O3 -S %s -o %t.s -Rpass-missed=calltailor-eliminate-calls 2>&1 | FileCheck %s --check-prefix=WHY
// RUN: FileCheck %s < %t.s
// RUN: %hip -O3 -S %s -o - %arg-eliminate-calls=on | not grep s_swappc
// WHY-DAG: many calls share 'advance(float)', and they keep nothing on the stack; eliminate-calls=on inlines it anyway
// WHY-DAG: many calls share 'scatter(float const*, int)', and this kernel would gain no occupancy and lose no scratch memory by its own copy
// CHECK-LABEL: {{^}}first:
// CHECK: s_swappc
// CHECK-LABEL: {{^}}repeating:
// CHECK: s_swappc
// CHECK-LABEL: {{^}}indexed:
// CHECK: s_swappc
// CHECK-LABEL: {{^}}gaining:
// CHECK-NOT: s_swappc
// CHECK: ScratchSize: 0
#include "device.h"

__device__ volatile float journal;
#define WORK(value) TIMES4(TIMES4(TIMES4(TIMES4(TIMES4(journal = value;)))))

__device__ float advance(float x) {
  WORK(x)
  return x + 1;
}
__device__ float own(float x) {
  WORK(x)
  return x + 2;
}
// Its array is in memory with or without the call.
__device__ float scatter(const float *data, int at) {
  float values[1024];
  values[at] = data[1];
  WORK(data[2])
  return values[int(data[0])];
}
// Its own calls need a stack.
__device__ float twice(float x) {
  WORK(x)
  return advance(advance(x));
}

extern "C" {
__global__ void first(float *data) { data[LANE] = advance(data[0]); }
__global__ void second(float *data) { data[LANE] = advance(data[1]); }
__global__ void repeating(float *data) { data[LANE] = own(own(own(own(own(data[0]))))); }
__global__ void indexed(float *data, int at) { data[LANE] = scatter(data, at); }
__global__ void third(float *data, int at) { data[LANE] = scatter(data + 1, at); }
__global__ void gaining(float *data) { data[LANE] = twice(data[0]); }
__global__ void fourth(float *data) { data[LANE] = twice(data[1]); }
}
