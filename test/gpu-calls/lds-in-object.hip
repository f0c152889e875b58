// A local struct may point to __shared__ memory. An LDS address cannot stand in a global's initializer.
// RUN: %hip -O3 -c --no-gpu-bundle-output %s -o %t.o
// RUN: %hip -O0 -c --no-gpu-bundle-output %s -o %t.o
#include "device.h"

struct Tiles {
  float *of[2];
};
__device__ static float read([[always_specialize]] const Tiles &tiles, int which, int at) {
  return tiles.of[which][at];
}
__global__ void swap(float *out, int which) {
  __shared__ float front[64], back[64];
  front[LANE] = out[LANE];
  back[LANE] = out[LANE + 64];
  __builtin_amdgcn_s_barrier();
  Tiles tiles;
  tiles.of[0] = front;
  tiles.of[1] = back;
  out[LANE] = read(tiles, which, 63 - LANE);
}
