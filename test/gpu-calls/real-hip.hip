// Every attribute works with the HIP headers, on both sides, for several devices and across files.
// RUN: %cxx %rocm --offload-arch=gfx906 -O2 -c %s -o %t.o -Rpass=calltailor 2>&1 | FileCheck %s
// RUN: %cxx %rocm -O2 -fgpu-rdc -c %s -o %t.a.o -w && %cxx %rocm -O2 -fgpu-rdc -c -DOTHER %s -o %t.b.o
// RUN: %cxx %rocm -O2 -fgpu-rdc --hip-link %t.a.o %t.b.o -lamdhip64 -o %t -Xoffload-linker --load-pass-plugin=%passes
// RUN: not grep -a general-body %t
// CHECK-DAG: 'kernel(double*, int)' launched specialized: at = 7
// CHECK-DAG: 'scale(double, int)' specialized: by = 3
// CHECK-DAG: 'halve(double)' internalized
// CHECK-DAG: 'tuned::onDevice(double)' serves a call
// CHECK-DAG: 'tuned::onHost(double)' serves a call
#include <hip/hip_runtime.h>

__device__ int elsewhere([[always_specialize]] int n);
#ifdef OTHER
__device__ __attribute__((noinline)) int elsewhere(int n) {
  if (!__builtin_constant_p(n))
    printf("general-body");
  return n;
}
#else
namespace tuned {
__device__ inline double onDevice(double x) { return x + 1; }
inline double onHost(double x) { return x + 2; }
} // namespace tuned
[[implemented_by(tuned::onDevice)]] [[implemented_by(tuned::onHost)]] __host__ __device__ double step(double);
__host__ __device__ double scale(double x, [[always_specialize]] int by) { return sin(x) * by; }
[[internalize]] __host__ __device__ inline double halve(double x) { return x / 2; }

__global__ void kernel(double *out, [[always_specialize]] int at) {
  out[at] = scale(step(halve(out[0])), 3);
#ifdef __CLANG_RDC__
  out[1] = elsewhere(4) + elsewhere(5);
#endif
}
int main(int count, char **) {
  hipLaunchKernelGGL(kernel, 1, 64, 0, nullptr, nullptr, 7);
  return int(scale(step(halve(count)), 3));
}
#endif
