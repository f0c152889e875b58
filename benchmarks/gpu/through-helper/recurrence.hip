// A recurrent layer whose threads each keep a column of 128 states. It is launched as llama.cpp does it: through a helper
// that takes the kernel, asks for its attributes once, and then uses the extended launch.
#include "../launched/launch.h"

#ifdef __CUDA__
#define GPU(name) cuda##name
using Config = cudaLaunchConfig_t;
using Attributes = cudaFuncAttributes;
#else
#define GPU(name) hip##name
struct Config {
  dim3 gridDim = 1, blockDim = 1;
  unsigned long shared = 0;
  void *stream = nullptr, *attributes = nullptr;
  unsigned attributeCount = 0;
};
struct Attributes {
  int others[10], ptxVersion, rest[3];
};
extern "C" int hipLaunchKernelExC(const Config *, const void *, void **);
extern "C" int hipFuncGetAttributes(Attributes *, const void *);
#endif

template <class... Wanted, class... Given>
static void launch(void (*kernel)(Wanted...), dim3 grid, dim3 block, Given &&...given) {
  Attributes asked;
  GPU(FuncGetAttributes)(&asked, reinterpret_cast<const void *>(kernel));
  if (asked.ptxVersion < 90)
    return kernel<<<grid, block>>>(static_cast<Given &&>(given)...);
  Config config{};
  config.gridDim = grid;
  config.blockDim = block;
  [&](Wanted... wanted) {
    void *arguments[] = {&wanted...};
    GPU(LaunchKernelExC)(&config, reinterpret_cast<const void *>(kernel), arguments);
  }(static_cast<Given &&>(given)...);
}

constexpr int largestHead = 128;

#if defined(BY_HAND) && !defined(ANY_BLOCK)
#define BOUND __launch_bounds__(largestHead)
#else
#define BOUND
#endif
#ifdef BY_HAND
using Head = Constant<largestHead>;
#else
using Head = int;
#endif

static __global__ BOUND void recur(BUFFERS, [[always_specialize]] Head head) {
  __shared__ float key[largestHead], query[largestHead], decay[largestHead];
  const int column = blockIndex() * largestHead + threadIndex();
  float state[largestHead];
#pragma unroll
  for (int i = 0; i < head; ++i)
    state[i] = in[i * head + threadIndex()];
  for (int token = 0; token < tokensOf(size); ++token) {
    const float *row = in + token * size;
    syncThreads();
    key[threadIndex()] = row[threadIndex()];
    query[threadIndex()] = row[head + threadIndex()];
    decay[threadIndex()] = row[2 * head + threadIndex()];
    syncThreads();
    float value = row[column], sum = 0;
#pragma unroll
    for (int i = 0; i < head; ++i) {
      state[i] = state[i] * decay[i] + key[i] * value;
      sum += query[i] * state[i];
    }
    out[token * size + column] = sum;
  }
}

#ifdef ANY_BLOCK
void layer(BUFFERS, int block) { launch(recur, size / block, block, in, out, size, K(largestHead)); }
TIMED("recur, any block", layer(in, out, size, unknown(largestHead)))
#else
void layer(BUFFERS) { launch(recur, size / largestHead, largestHead, in, out, size, K(largestHead)); }
TIMED("recur, constant block", layer(in, out, size))
#endif
