// A stand-in for the HIP and CUDA runtimes. It runs nothing, and records which registered kernel each launch names.
#pragma once
#include "device.h"
#include "expect.h"
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are the runtimes'.
struct dim3 {
  unsigned x, y = 1, z = 1;
  dim3(unsigned x = 1, unsigned y = 1) : x(x), y(y) {}
};
using hipStream_t = struct Stream *;
using cudaStream_t = hipStream_t;

struct Kernel {
  const void *handle;
  const char *name;
  int attribute;
  unsigned mostThreads;
};
inline Kernel kernels[64], *launched;
inline int kernelCount, lastError, capturing;
inline dim3 configuredBlock;
inline size_t configuredShared;

inline Kernel *kernelOf(const void *handle) {
  for (Kernel &kernel : kernels)
    if (kernel.handle == handle)
      return &kernel;
  EXPECT(!"the kernel is registered");
  return nullptr;
}
#define PICKED(...) (__VA_ARGS__, launched)
#define IS_VARIANT(...) (strstr(PICKED(__VA_ARGS__)->name, "tailored") != nullptr)

// Only a plain offload bundle is looked into: a magic text, a count, and for each entry its offset, size and name.
inline bool imageHas(const char *image, const char *name) {
  if (memcmp(image, "__CLANG", 7) != 0)
    return true;
  char descriptor[512];
  const int length = snprintf(descriptor, sizeof descriptor, "%s.kd", name) + 1;
  size_t count, entry[3];
  memcpy(&count, image + 24, sizeof count);
  for (const char *at = image + 32; count--; at += sizeof entry + entry[2]) {
    memcpy(entry, at, sizeof entry);
    if (entry[1] && !memmem(image + entry[0], entry[1], descriptor, length))
      return false;
  }
  return true;
}

#ifdef __HIP__
#define API(name) hip##name
#define INNER(name) __hip##name
#else
#define API(name) cuda##name
#define INNER(name) __cuda##name
#endif
#define RUNTIME extern "C" __attribute__((used, noinline)) inline
RUNTIME void **INNER(RegisterFatBinary)(void **wrapper) { return wrapper + 1; }
RUNTIME int INNER(RegisterFunction)(const char **image, const void *handle, char *, const char *name, int, void *,
                                    void *, void *, void *, int *) {
  EXPECT(imageHas(*image, name) && kernelCount < 64);
  kernels[kernelCount++] = {handle, name};
  return 0;
}
RUNTIME void INNER(RegisterFatBinaryEnd)(void **) {}
RUNTIME void INNER(UnregisterFatBinary)(void **) {}
RUNTIME void INNER(RegisterVar)() {}
RUNTIME void INNER(RegisterManagedVar)() {}
RUNTIME void INNER(RegisterSurface)() {}
RUNTIME void INNER(RegisterTexture)() {}
RUNTIME int INNER(PushCallConfiguration)(dim3, dim3 block, size_t shared = 0, hipStream_t = nullptr) {
  return configuredBlock = block, configuredShared = shared, 0;
}
RUNTIME int INNER(PopCallConfiguration)(dim3 *, dim3 *block, size_t *shared, hipStream_t *) {
  return *block = configuredBlock, *shared = configuredShared, 0;
}
// The attribute is the limit of shared memory.
RUNTIME int API(LaunchKernel)(const void *handle, dim3, dim3 block, void **, size_t shared, hipStream_t) {
  Kernel *kernel = kernelOf(handle);
  if (shared > size_t(kernel->attribute) || (kernel->mostThreads && block.x * block.y * block.z > kernel->mostThreads))
    return lastError = 701;
  return launched = kernel, 0;
}
RUNTIME int API(PeekAtLastError)() { return lastError; }
RUNTIME int API(GetLastError)() {
  const int error = lastError;
  return lastError = 0, error;
}
RUNTIME int API(StreamIsCapturing)(hipStream_t, int *status) { return *status = capturing, 0; }
RUNTIME int API(FuncSetAttribute)(const void *handle, int, int value) { return kernelOf(handle)->attribute = value, 0; }
RUNTIME int API(GetFuncBySymbol)(Kernel **found, const void *handle) { return *found = kernelOf(handle), 0; }

// The other launches.
struct LaunchConfig {
  dim3 grid, block;
  size_t shared;
  hipStream_t stream;
};
RUNTIME int API(LaunchKernelExC)(const LaunchConfig *config, const void *handle, void **arguments) {
  return API(LaunchKernel)(handle, config->grid, config->block, arguments, config->shared, config->stream);
}
RUNTIME int API(ExtLaunchKernel)(const void *handle, dim3 grid, dim3 block, void **arguments, size_t shared,
                                 hipStream_t stream, void *, void *, int) {
  return API(LaunchKernel)(handle, grid, block, arguments, shared, stream);
}

// A variant has twice the registers, and so half the blocks.
inline int registersOf(const void *handle) { return strstr(kernelOf(handle)->name, "tailored") ? 64 : 32; }
RUNTIME int API(LaunchCooperativeKernel)(const void *handle, dim3 grid, dim3 block, void **arguments, unsigned shared,
                                         hipStream_t stream) {
  return grid.x > 256u / registersOf(handle) ? lastError = 720
                                             : API(LaunchKernel)(handle, grid, block, arguments, shared, stream);
}
RUNTIME int API(OccupancyMaxActiveBlocksPerMultiprocessor)(int *blocks, const void *handle, int, size_t) {
  return *blocks = 256 / registersOf(handle), 0;
}
RUNTIME int API(OccupancyMaxPotentialBlockSize)(int *grid, int *block, const void *handle, size_t, int) {
  return *grid = 2560 / registersOf(handle), *block = 32768 / registersOf(handle), 0;
}
struct Attributes {
#ifdef __HIP__
  int others[8];
#else
  int others[7];
#endif
  int numRegs, version;
};
RUNTIME int API(FuncGetAttributes)(Attributes *found, const void *handle) {
  return *found = {{}, registersOf(handle), 90}, 0;
}
// The legacy interface.
RUNTIME int API(ConfigureCall)(dim3, dim3, size_t = 0, hipStream_t = nullptr) { return 0; }
RUNTIME int API(SetupArgument)(const void *, size_t, size_t) { return 0; }
RUNTIME int API(Launch)(const void *handle) { return launched = kernelOf(handle), 0; }
RUNTIME int API(LaunchByPtr)(const void *handle) { return launched = kernelOf(handle), 0; }
// NOLINTEND(bugprone-reserved-identifier)
