// CUDA device code is specialized too.
// RUN: %cxx -O2 --offload-arch=sm_80 --cuda-path=%t.none --cuda-feature=+ptx80 --cuda-device-only -nocudainc -nocudalib -S %s -o - | FileCheck %s
// CHECK: .entry _Z6kernelPi
// CHECK: _Z6divideii{{.*}}tailored
#include "device.h"

__device__ __attribute__((noinline)) int divide(int x, [[always_specialize]] int by) { return x / by; }
__global__ void kernel(int *out) { out[0] = divide(out[1], 3) + divide(out[2], 5); }
