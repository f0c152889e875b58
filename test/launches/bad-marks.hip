// What a launch cannot test gets a diagnostic.
// RUN: not %launch -O2 --cuda-host-only -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: not %launch -O2 -DLAUNCH -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=LAUNCH
#include "launch.h"

#ifndef LAUNCH
union Shape {
  int rows;
};
__device__ int twice(int x) { return 2 * x; }
// CHECK-DAG: :[[#@LINE+1]]:{{.*}} warning: 'always_specialize' has no effect: a launch picks a kernel only by numbers
__global__ void shaped([[always_specialize]] Shape shape) {}
// CHECK-DAG: :[[#@LINE+1]]:{{.*}} error: 'must_specialize' has no effect: a launch picks a kernel only by numbers
template <class T> __global__ void any([[must_specialize]] T value) {}
template __global__ void any(Shape);
// CHECK-DAG: :[[#@LINE+1]]:{{.*}} warning: 'jit_specialize' has no effect at run time: a kernel
__global__ void late([[jit_specialize]] int n) {}
// CHECK-DAG: :[[#@LINE+1]]:{{.*}} error: a kernel's value list cannot have a function
__global__ void calling([[always_specialize(twice)]] int (*f)(int)) {}
#else
__global__ void strict([[must_specialize]] int n) {}
__global__ void elsewhere([[must_specialize]] int n);
void launch(int n) {
  void *arguments[] = {&n};
  // LAUNCH-DAG: warning: a launch of 'strict(int)' through an array of arguments is not checked for must_specialize
  hipLaunchKernel((const void *)strict, 1, 1, arguments, 0, nullptr);
  // LAUNCH-DAG: :[[#@LINE+1]]:{{.*}} error: parameter 'n' of 'strict(int)' must be specialized, but the argument
  strict<<<1, 1>>>(n);
  // LAUNCH-DAG: :[[#@LINE+1]]:{{.*}} error: parameter 'n' of 'elsewhere(int)' must be specialized, but it is defined in
  elsewhere<<<1, 1>>>(4);
}
#endif
