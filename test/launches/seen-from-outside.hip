// A setting from a plain C++ file reaches the variants.
// RUN: %launch -O2 -c %s -o %t.o
// RUN: %cxx -O2 -x c++ -c %s -o %t.plain.o && clang++ %t.o %t.plain.o -o %t && %t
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
#else
__global__ void spread(int n) { asm volatile("" ::"s"(n)); }
int main() {
  configure();
  EXPECT(IS_VARIANT(spread<<<1, 1>>>(OPAQUE(2))) && launched->attribute == 100);
}
#endif
