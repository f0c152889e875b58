// A square filter over an image of several channels. With the taps known, the two inner loops are written out.
#include "launch.h"

constexpr int channels = 4, rows = 12, weightsAt = 56;

__device__ inline float filter(const float *pixels, const float *weights, int stride, int taps) {
  float sum = 0;
  for (int y = 0; y < taps; ++y)
    for (int x = 0; x < taps; ++x)
      sum += pixels[y * stride + x] * weights[y * taps + x];
  return sum;
}

LISTED_KERNEL(convolve, taps, 3, 5, 7) {
  float sum = 0;
#pragma nounroll
  for (int channel = 0; channel < channels; ++channel)
    sum +=
        filter(in + channel * rows * size + globalIndex(), in + weightsAt * size + channel * taps * taps, size, taps);
  out[globalIndex()] = max(sum / float(taps * taps), 0);
}
LAUNCHER(convolve, 3, 5, 7)
