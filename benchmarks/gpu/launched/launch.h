// Kernels whose launch picks them by a number. One source, three builds:
//   (default)   one general kernel
//   -DMARKED    the number has a value list
//   -DBY_HAND   the number is a template argument, and the host switches over it
#pragma once

#include "../kernel.h"

// NOLINTBEGIN(bugprone-reserved-identifier): Clang lowers a launch to these.
struct dim3 {
  unsigned x, y = 1, z = 1;
  dim3(unsigned x) : x(x) {}
};
extern "C" int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = nullptr);
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
// NOLINTEND(bugprone-reserved-identifier)

#define BOUNDED __global__ __attribute__((amdgpu_flat_work_group_size(1, blockSize)))
#define BUFFERS const float *__restrict in, float *__restrict out, int size
#define LAUNCH(kernel, ...) kernel<<<size / blockSize, blockSize>>>(in, out, size __VA_OPT__(, ) __VA_ARGS__)

#if defined(BY_HAND)
#define LISTED_KERNEL(name, number, ...) template <int number> BOUNDED void name(BUFFERS)
#define LAUNCHER(name, first, second, third)                                                                           \
  void launch(BUFFERS, int number) {                                                                                   \
    switch (number) {                                                                                                  \
    case first: return LAUNCH(name<first>);                                                                            \
    case second: return LAUNCH(name<second>);                                                                          \
    case third: return LAUNCH(name<third>);                                                                            \
    }                                                                                                                  \
  }
#else
#if defined(MARKED)
#define LISTED_KERNEL(name, number, ...) BOUNDED void name(BUFFERS, [[always_specialize(__VA_ARGS__)]] int number)
#else
#define LISTED_KERNEL(name, number, ...) BOUNDED void name(BUFFERS, int number)
#endif
#define LAUNCHER(name, ...)                                                                                            \
  void launch(BUFFERS, int number) { LAUNCH(name, number); }
#endif
