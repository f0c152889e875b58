// Kernels whose launch picks them by a number. One source, three builds:
//   (default)   one general kernel
//   -DMARKED    the number has a value list
//   -DBY_HAND   the number is a template argument, and the host switches over it
#pragma once

#include "../kernel.h"

#ifndef __CUDA__
// NOLINTBEGIN(bugprone-reserved-identifier): Clang lowers a launch to these.
struct dim3 {
  unsigned x, y = 1, z = 1;
  dim3(unsigned x) : x(x) {}
};
extern "C" int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = nullptr);
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
// NOLINTEND(bugprone-reserved-identifier)
#endif

// A layer reads a row of `size` floats for each token.
__device__ inline int tokensOf(int size) { return size < 64 * 64 ? size / 64 : 64; }

#define TIMED_WITH(name, number) TIMED(#name " " #number, launch(in, out, size, unknown(number)))
#define LAUNCHER(name, first, second, third)                                                                           \
  void launch(BUFFERS, int number) { PICK(name, first, second, third); }                                               \
  TIMED_WITH(name, first) TIMED_WITH(name, second) TIMED_WITH(name, third)

#if defined(BY_HAND)
#define LISTED_KERNEL(name, number, ...) template <int number> BOUNDED void name(BUFFERS)
#define PICK(name, first, second, third)                                                                               \
  switch (number) {                                                                                                    \
  case first: return LAUNCH(name<first>);                                                                              \
  case second: return LAUNCH(name<second>);                                                                            \
  case third: return LAUNCH(name<third>);                                                                              \
  }
#else
#if defined(MARKED)
#define LISTED_KERNEL(name, number, ...) BOUNDED void name(BUFFERS, [[always_specialize(__VA_ARGS__)]] int number)
#else
#define LISTED_KERNEL(name, number, ...) BOUNDED void name(BUFFERS, int number)
#endif
#define PICK(name, ...) LAUNCH(name, number)
#endif
