// A kernel for each common radius, without templates or a switch at the launch. docs/hip.md shows how to build it,
// as HIP and as CUDA. Without a GPU the program says so and exits with 77.
#include <calltailor/attributes.h>
#ifdef __HIP__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#else
#define GPU(name) cuda##name
#endif

#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int count = 4096, largestRadius = 16, padded = count + 2 * largestRadius;

static __global__ void blur(const float *in, float *out, CALLTAILOR_SPECIALIZE_FOR(1, 2, 4) int radius) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int offset = -radius; offset <= radius; ++offset)
    sum += in[largestRadius + i + offset];
  out[i] = sum;
}

int main(int argc, char **argv) {
  int radius = argc > 1 ? std::atoi(argv[1]) : 2;
  if (radius < 0 || radius > largestRadius)
    return std::printf("the radius is 0 to %d\n", largestRadius), 2;
  float *in, *out;
  if (auto error = GPU(Malloc)(&in, padded * sizeof(float))) {
    std::printf("no GPU: %s\n", GPU(GetErrorString)(error));
    return 77;
  }
  std::vector<float> values(padded, 1);
  if (GPU(Malloc)(&out, count * sizeof(float)) ||
      GPU(Memcpy)(in, values.data(), padded * sizeof(float), GPU(MemcpyHostToDevice)))
    return 1;
  blur<<<count / 256, 256>>>(in, out, radius);
  if (GPU(Memcpy)(values.data(), out, count * sizeof(float), GPU(MemcpyDeviceToHost)) || GPU(Free)(in) ||
      GPU(Free)(out))
    return 1;
  for (int i = 0; i < count; ++i)
    if (values[i] != float(2 * radius + 1))
      return 1;
  std::puts("ok");
}
