// A recurrent layer whose threads each keep a column of 128 states. It is launched as llama.cpp does it: through a helper
// that takes the kernel, asks for its attributes once, and then uses the extended launch.
#include "../launched/launch.h"

struct Config {
  dim3 grid = 1, block = 1;
  unsigned long shared = 0;
  void *stream = nullptr, *attributes = nullptr;
  unsigned attributeCount = 0;
};
struct Attributes {
  int others[10], ptxVersion, rest[3];
};
extern "C" int hipLaunchKernelExC(const Config *, const void *, void **);
extern "C" int hipFuncGetAttributes(Attributes *, const void *);

template <class... Wanted, class... Given>
static void launch(void (*kernel)(Wanted...), dim3 grid, dim3 block, Given &&...given) {
  Attributes asked;
  hipFuncGetAttributes(&asked, reinterpret_cast<const void *>(kernel));
  if (asked.ptxVersion < 90)
    return kernel<<<grid, block>>>(static_cast<Given &&>(given)...);
  Config config;
  config.grid = grid;
  config.block = block;
  [&](Wanted... wanted) {
    void *arguments[] = {&wanted...};
    hipLaunchKernelExC(&config, reinterpret_cast<const void *>(kernel), arguments);
  }(static_cast<Given &&>(given)...);
}

constexpr int largestHead = 128;

static __global__ void recur(BUFFERS, [[always_specialize]] int head) {
  __shared__ float key[largestHead], query[largestHead], decay[largestHead];
  float state[largestHead];
#pragma unroll
  for (int i = 0; i < head; ++i)
    state[i] = in[i * head + threadIndex()];
  for (int token = 0; token < size / 64; ++token) {
    const float *row = in + token * size;
    syncThreads();
    key[threadIndex()] = row[threadIndex()];
    query[threadIndex()] = row[head + threadIndex()];
    decay[threadIndex()] = row[2 * head + threadIndex()];
    syncThreads();
    float value = row[globalIndex()], sum = 0;
#pragma unroll
    for (int i = 0; i < head; ++i) {
      state[i] = state[i] * decay[i] + key[i] * value;
      sum += query[i] * state[i];
    }
    out[token * size + globalIndex()] = sum;
  }
}

void layer(BUFFERS, [[maybe_unused]] int block) {
#ifdef ANY_BLOCK
  launch(recur, size / block, block, in, out, size, largestHead);
#else
  launch(recur, size / largestHead, largestHead, in, out, size, largestHead);
#endif
}
