// A function with a barrier tests its list for a value that is the same in all threads, and for no other.
// RUN: %hip -O3 -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not='i32 {{[4-6]}}032'
// RUN: %hip -O0 -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not='i32 {{[4-6]}}032'
// RUN: %hip -O2 -fgpu-rdc -S -emit-llvm %s -o %t.ll -Rpass-missed=calltailor-specialize 2>&1 | FileCheck %s --check-prefix=WHY
// RUN: FileCheck %s --implicit-check-not='i32 {{[4-6]}}032' < %t.ll
// CHECK-DAG: store volatile i32 1032
// CHECK-DAG: store volatile i32 2032
// CHECK-DAG: store volatile i32 3032
// WHY: does not test its listed values: it has convergent operations, which threads must reach together, and the value is not provably the same in all of them
#include "device.h"

template <int Case> __device__ void mirror(volatile int *out, [[always_specialize(32)]] int width) {
  if (__builtin_constant_p(width))
    *out = 1000 * Case + width;
  __builtin_amdgcn_s_barrier();
  out[width] = 0;
}
__device__ __attribute__((noinline)) static void passOn(int *out, int width) { mirror<3>(out, width); }
__device__ __attribute__((noinline)) static void passBoth(int *out, int width) { mirror<6>(out, width); }

__global__ void kernel(int *out, int width, int other) {
  mirror<1>(out, width);
  mirror<1>(out, LANE);
  mirror<2>(out, width / 2 + __builtin_amdgcn_workgroup_id_x());
  passOn(out, other);
  mirror<4>(out, LANE < 5 ? width : other);
  mirror<5>(out, out[1]);
  passBoth(out, width);
  passBoth(out, LANE);
}
