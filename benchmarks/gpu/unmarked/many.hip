// Many instances of a few kernels, without a mark, as a library of tensor operations has them. They share a large
// helper, and a reporter that a failed check or a missing instance ends in.
#include "../kernel.h"

__device__ unsigned journal[256];
__device__ __attribute__((noinline)) void sendToHost(unsigned word) { *(volatile unsigned *)journal = word; }

[[noreturn]] __device__ static void report(const char *file, int line, int wanted) {
#pragma unroll
  for (int at = 0; at < 64; ++at)
    sendToHost((file[at] * 33u + journal[at]) / (line + at) + journal[at + 64] % wanted);
  __builtin_trap();
}

__device__ static float activate(float x, const float *table) {
#pragma unroll
  for (int term = 0; term < 160; ++term)
    x = x * table[(int(x) + term) & 63] + 1;
  return x;
}

template <int tile> __global__ void reduce(const float *in, float *out, int size) {
  if (size % tile != 0)
    report(__FILE__, __LINE__, size);
  float sum = 0;
  for (int at = globalIndex(); at < size; at += tile)
#pragma unroll
    for (int within = 0; within < 8 * tile; ++within)
      sum += in[at + within] * in[size + within];
  out[globalIndex()] = tile % 2 ? sum : activate(sum, in);
}

template <int tile> __global__ void missing(const float *, float *, int size) { report(__FILE__, tile, size); }

#define INSTANCE(tile)                                                                                                 \
  template __global__ void reduce<tile>(const float *, float *, int);                                                  \
  template __global__ void missing<tile>(const float *, float *, int);
#define FOUR(first) INSTANCE(first) INSTANCE((first) + 1) INSTANCE((first) + 2) INSTANCE((first) + 3)
FOUR(1) FOUR(5) FOUR(9) FOUR(13)
