// Launches against NVIDIA's own runtime. Each kernel reports its result, and whether it was a variant.
// Without a GPU they are only built.
// REQUIRES: cuda-toolkit
// DEFINE: %{build} = %cxx -O2 -w -x cuda --offload-arch=sm_80 --cuda-include-ptx=all %s \
// DEFINE:   -L/usr/local/cuda/lib64 -lcudart_static -o %t
// RUN: %{build} && grep -q __tailored_kernel_ %t %if nvidia-gpu %{ && %t %}
// RUN: %{build} -fgpu-default-stream=per-thread -DCUDA_API_PER_THREAD_DEFAULT_STREAM %if nvidia-gpu %{ && %t %}
#include "expect.h"

#define OK(call) EXPECT((call) == cudaSuccess)

struct Report {
  int value, isVariant;
};
static Report *report;

static bool ran(int value, bool isVariant) {
  Report found;
  OK(cudaGetLastError());
  OK(cudaDeviceSynchronize());
  OK(cudaMemcpy(&found, report, sizeof found, cudaMemcpyDeviceToHost));
  OK(cudaMemset(report, 0, sizeof found));
  OK(cudaDeviceSynchronize());
  return found.value == value && found.isVariant == isVariant;
}
static bool variantGave(int value) { return ran(value, true); }
static bool generalGave(int value) { return ran(value, false); }
__device__ static bool isFirst() { return threadIdx.x + threadIdx.y + blockIdx.x == 0; }

static __global__ void divide(Report *out, int number, [[always_specialize(3, 4)]] int by) {
  if (isFirst())
    *out = {number / by, FOLDED(by)};
}

template <class Kernel, class... Args> static void submit(Kernel kernel, Args... args) { kernel<<<1, 64>>>(args...); }

static void waysToLaunch() {
  const unsigned threads = OPAQUE(32);
  divide<<<2, threads>>>(report, 60, OPAQUE(3));
  EXPECT(variantGave(20));
  divide<<<2, threads>>>(report, 60, OPAQUE(7));
  EXPECT(generalGave(8));
  divide<<<2, dim3(16, 8)>>>(report, 60, 5);
  EXPECT(variantGave(12));
  submit(divide, report, 60, 6);
  EXPECT(variantGave(10));

  int number = 60, by = OPAQUE(4);
  void *arguments[] = {&report, &number, &by};
  OK(cudaLaunchKernel(divide, 2, threads, arguments));
  EXPECT(variantGave(15));
  OK(cudaLaunchCooperativeKernel(divide, 2, threads, arguments));
  EXPECT(variantGave(15));
  const cudaLaunchConfig_t config{2, threads};
  OK(cudaLaunchKernelEx(&config, divide, report, number, by));
  EXPECT(variantGave(15));
}

struct Line {
  int slope, offset;
};
static __global__ void follow(Report *out, [[always_specialize]] Line line) {
  *out = {line.slope * 10 + line.offset, FOLDED(line.slope)};
}
template <class Body> static __global__ void apply(Report *out, [[always_specialize]] Body body) { *out = body(); }

static void fieldsAndCaptures() {
  follow<<<1, 1>>>(report, {4, OPAQUE(2)});
  EXPECT(variantGave(42));
  int factor = 6, other = OPAQUE(7);
  apply<<<1, 1>>>(report, [=] __device__() { return Report{factor * other, FOLDED(factor)}; });
  EXPECT(variantGave(42));
}

static void unreadErrorAndGraph() {
  EXPECT(cudaSetDevice(-1) == cudaErrorInvalidDevice);
  divide<<<1, 1>>>(report, 60, OPAQUE(3));
  EXPECT(cudaGetLastError() == cudaErrorInvalidDevice && generalGave(20));

  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  OK(cudaStreamCreate(&stream));
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  divide<<<1, 1, 0, stream>>>(report, 60, OPAQUE(3));
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiate(&ready, graph));
  OK(cudaGraphLaunch(ready, stream));
  EXPECT(generalGave(20));
  divide<<<1, 1, 0, stream>>>(report, 60, OPAQUE(3));
  EXPECT(variantGave(20));
}

static __global__ void stage(Report *out, [[always_specialize(15000)]] int count) {
  extern __shared__ int staged[];
  staged[count - 1 - threadIdx.x] = int(threadIdx.x);
  __syncthreads();
  if (isFirst())
    *out = {staged[count - 6], FOLDED(count)};
}

static void sharedMemoryAboveTheDefault() {
  const int count = OPAQUE(15000), bytes = count * int(sizeof(int));
  stage<<<1, 32, bytes>>>(report, count);
  EXPECT(cudaGetLastError() != cudaSuccess);
  OK(cudaFuncSetAttribute(stage, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  stage<<<1, 32, bytes>>>(report, count);
  EXPECT(variantGave(5));
}

// The variant keeps the array in registers, too many for a block of 1,024 threads.
static __global__ void hungry(Report *out, int steps, [[always_specialize(100)]] int width) {
  unsigned window[100];
#pragma unroll
  for (int i = 0; i < width; ++i)
    window[i] = threadIdx.x + i;
#pragma nounroll
  for (int step = 0; step < steps; ++step)
#pragma unroll
    for (int i = 1; i < width; ++i)
      window[i] = window[i] * window[i] + window[i - 1];
  if (isFirst())
    *out = {int(window[width - 1]), FOLDED(width)};
}

static void refusedVariantAndQueries() {
  const int width = OPAQUE(100), sumOfSquares = 99 * 100 * 199 / 6;
  hungry<<<1, OPAQUE(64)>>>(report, 1, width);
  EXPECT(variantGave(sumOfSquares));
  hungry<<<1, OPAQUE(1024)>>>(report, 1, width);
  EXPECT(generalGave(sumOfSquares));

  cudaFuncAttributes attributes;
  OK(cudaFuncGetAttributes(&attributes, hungry));
  EXPECT(attributes.numRegs > 64 && attributes.maxThreadsPerBlock == 1024);

  // A cooperative launch fails unless all its blocks fit at once.
  int blocks, processors, steps = 1, listed = width;
  OK(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, hungry, 64, 0));
  void *arguments[] = {&report, &steps, &listed};
  OK(cudaLaunchCooperativeKernel(hungry, blocks * processors, OPAQUE(64), arguments));
  EXPECT(variantGave(sumOfSquares));
  OK(cudaLaunchCooperativeKernel(hungry, (blocks + 1) * processors, OPAQUE(64), arguments));
  EXPECT(generalGave(sumOfSquares));
}

int main() {
  OK(cudaMalloc(&report, sizeof *report));
  waysToLaunch();
  fieldsAndCaptures();
  unreadErrorAndGraph();
  sharedMemoryAboveTheDefault();
  refusedVariantAndQueries();
}
