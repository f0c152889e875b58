// Launches from other files pick variants, and what those files do with the address holds.
// RUN: %launch -O2 -c -DOTHER %s -o %t.other.o && %launch -O2 -c %s -o %t.o -Rpass-missed=calltailor 2>&1 | FileCheck %s
// RUN: clang++ %t.o %t.other.o -o %t && %t && clang++ %t.other.o %t.o -o %t && %t
// RUN: %launch -O0 -c -fgpu-rdc -DOTHER %s -o %t.other.o && %launch -O0 -c -fgpu-rdc %s -o %t.o
// RUN: %launch -fgpu-rdc --hip-link -x none %t.o %t.other.o -o %t && %t
// CHECK-DAG: 'listed(int)' not specialized: it is defined in another file; put the value in its list
// CHECK-DAG: may run its general kernel in other files: this setting or query cannot reach the kernels for constants that only other files launch with
// CHECK-DAG: 'void counting<0>(int)' not specialized: each file's device code has its own {{.*}}; use a value list or -fgpu-rdc
#include "launch.h"

#define USE(n) asm volatile("" ::"s"(n))
__global__ void listed([[always_specialize(2, 4)]] int n);
__global__ void raised([[always_specialize(2, 4)]] int n);
template <int> __global__ void inBoth([[must_specialize]] int n) { USE(n); }
template <int> __global__ void counting([[always_specialize]] int n) {
  static int count;
  __atomic_fetch_add(&count, n, __ATOMIC_RELAXED);
}
template <int> __global__ void instance([[always_specialize(2)]] int n) { USE(n); }
Kernel *launchThere(bool second);

#ifdef OTHER
__global__ void listed(int n) { USE(n); }
__global__ void raised(int n) { USE(n); }
template __global__ void instance<0>(int);
Kernel *launchThere(bool second) { return second ? PICKED(inBoth<1><<<1, 1>>>(7)) : PICKED(inBoth<0><<<1, 1>>>(7)); }
#else
extern template __global__ void instance<0>(int);
// This file's variant is not registered yet, but the other file may have registered the general kernel.
static bool early = kernelCount > 0 && PICKED(inBoth<0><<<1, 1>>>(9));
int main() {
  EXPECT(IS_VARIANT(listed<<<1, 1>>>(OPAQUE(4))) && !IS_VARIANT(listed<<<1, 1>>>(3)));
  EXPECT(IS_VARIANT(instance<0><<<1, 1>>>(OPAQUE(2))));
  hipFuncSetAttribute((const void *)raised, 8, 100);
  EXPECT(IS_VARIANT(raised<<<1, 1>>>(2)) && launched->attribute == 100);
  int n = OPAQUE(4);
  void *arguments[] = {&n};
  EXPECT(IS_VARIANT(hipLaunchKernel((const void *)raised, 1, 1, arguments, 0, nullptr)));

  EXPECT(IS_VARIANT(launchThere(false)) && IS_VARIANT(inBoth<0><<<1, 1>>>(8)));
  hipFuncSetAttribute((const void *)inBoth<1>, 8, 200);
  EXPECT(IS_VARIANT(inBoth<1><<<1, 1>>>(8)) && launched->attribute == 200 && launchThere(true)->attribute == 200);
  counting<0><<<1, 1>>>(3);
}
#endif
