// Linear attention with a decay. Each thread keeps one column of the state, which fits in registers only if the size
// of a head is known.
#include "launch.h"

constexpr int largestHead = 128;

LISTED_KERNEL(attend, head, 16, 32, 64) {
  __shared__ float key[largestHead], query[largestHead], decay[largestHead];
  float state[largestHead];
#pragma unroll
  for (int i = 0; i < head; ++i)
    state[i] = 0;
  for (int token = 0; token < tokensOf(size); ++token) {
    const float *row = in + token * size;
    syncThreads();
    if (int i = threadIndex(); i < head) {
      key[i] = row[i];
      query[i] = row[head + i];
      decay[i] = row[2 * head + i];
    }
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
LAUNCHER(attend, 16, 32, 64)
