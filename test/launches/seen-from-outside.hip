// A setting from a plain C++ file, and a look into a graph, each leave only the general kernel.
// RUN: %launch -O2 -c %s -o %t.o
// RUN: %cxx -O2 -x c++ -c %s -o %t.plain.o && clang++ %t.o %t.plain.o -o %t && %t
// RUN: %launch -O2 -DGRAPH -c %s -o %t.graph.o -Rpass-missed=calltailor 2>&1 | FileCheck %s
// RUN: clang++ %t.o %t.graph.o -o %t && %t
// CHECK: runs only its general kernel: the program reads the kernels of a graph, and may give one other arguments
#ifdef __HIP__
#include "launch.h"
#else
#define __global__
extern "C" int hipFuncSetAttribute(const void *, int, int);
#endif

__global__ void spread([[always_specialize(2)]] int n);
void configure();

#ifndef __HIP__
void configure() { hipFuncSetAttribute((const void *)spread, 8, 100); }
#elif defined(GRAPH)
RUNTIME int hipGraphKernelNodeGetParams(void *, void *) { return OPAQUE(0); }
void configure() {
  spread<<<1, 1>>>(2);
  hipGraphKernelNodeGetParams(nullptr, nullptr);
}
#else
__global__ void spread(int n) { asm volatile("" ::"s"(n)); }
int main() {
  configure();
  EXPECT(!IS_VARIANT(spread<<<1, 1>>>(OPAQUE(2))));
}
#endif
