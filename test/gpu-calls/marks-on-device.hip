// Value lists, structs and references work in device code, at each level.
// RUN: %hip -O2 -g -S %s -o %t.s -Rpass=calltailor-specialize 2>&1 | FileCheck %s
// RUN: %hip -O0 -S %s -o %t.s -w
// CHECK-DAG: 'kernel({{.*}})' specialized: by = 4
// CHECK-DAG: 'byValue(Options, float)' specialized
// CHECK-DAG: 'byReference(Options const&, float)' specialized
// CHECK-DAG: 'listed({{.*}})' specialized: by = 2, then not listed
// CHECK-DAG: 'listed({{.*}})' specialized: by = 2, then = &negate(int)
#include "device.h"

struct Options {
  int count;
  float gains[20];
};
__device__ float byValue([[always_specialize]] Options o, float x) { return x * o.count + o.gains[3]; }
__device__ float byReference([[always_specialize]] const Options &o, float x) { return x * o.count; }
static __device__ int negate(int x) { return -x; }
__device__ int listed([[always_specialize(1, 2)]] int by, [[always_specialize(negate)]] int (*then)(int), int x) {
  return then == negate ? -x / by : x / by;
}
__global__ void kernel(float *out, [[always_specialize(4)]] int by, int (*then)(int)) {
  out[0] = byValue({2, {1, 2, 3, 4}}, out[1]) + byReference({5}, out[2]) + listed(by, then, out[3]);
}
