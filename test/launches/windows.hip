// Windows has no weak reference, by which a file could reach the variants of another file's kernel.
// RUN: %launch -O2 --target=x86_64-w64-mingw32 --cuda-host-only -w -S %s -o %t.s %remarks
// RUN: not grep tailored.variants %t.s
// CHECK: runs only its general kernel: on Windows, only the file that defines it can take its address to its other kernels
#include "device.h"

struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long long, void *);
extern "C" int hipFuncSetAttribute(const void *, int, int);

__global__ void spread([[always_specialize(2)]] int n);
void configure() { hipFuncSetAttribute((const void *)spread, 8, 100); }
