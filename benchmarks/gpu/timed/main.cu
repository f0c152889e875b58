// Checks that the builds of each kernel agree, times them in turns on the GPU, and prints the table.
// Without a GPU it says so and exits with 77.
#include "timed.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

constexpr int size = 1 << 20, rounds = 15;
constexpr size_t floats = 64 * size_t(size), bytes = floats * sizeof(float);
// The builds may fuse different products and sums.
constexpr double tolerance = 1e-5;
constexpr float millisecondsPerRound = 10;

struct Build {
  const char *name;
  Launch launch;
};
struct Row {
  std::string name;
  std::vector<Build> builds;
};

static std::vector<Row> &rows() {
  static std::vector<Row> all;
  return all;
}

bool addTimed(const char *name, const char *build, Launch launch) {
  auto row = std::find_if(rows().begin(), rows().end(), [&](const Row &one) { return one.name == name; });
  if (row == rows().end())
    row = rows().insert(row, {name, {}});
  row->builds.push_back({build, launch});
  return true;
}

int unknown(int number) { return number; }

static void check(cudaError_t error) {
  if (error == cudaSuccess)
    return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(1);
}

class Device {
public:
  Device() {
    std::mt19937 random(1);
    std::vector<float> values(floats);
    for (float &value : values)
      value = std::uniform_real_distribution<float>()(random);
    check(cudaMalloc(&in, bytes));
    check(cudaMalloc(&out, bytes));
    check(cudaMemcpy(in, values.data(), bytes, cudaMemcpyHostToDevice));
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
  }

  std::vector<float> resultOf(Launch launch) {
    std::vector<float> values(floats);
    check(cudaMemset(out, 0, bytes));
    launch(in, out, size);
    check(cudaGetLastError());
    check(cudaMemcpy(values.data(), out, bytes, cudaMemcpyDeviceToHost));
    return values;
  }

  float millisecondsOf(Launch launch, int repeats) {
    check(cudaEventRecord(start));
    for (int i = 0; i < repeats; ++i)
      launch(in, out, size);
    check(cudaGetLastError());
    check(cudaEventRecord(end));
    check(cudaEventSynchronize(end));
    float all;
    check(cudaEventElapsedTime(&all, start, end));
    return all / float(repeats);
  }

private:
  float *in, *out;
  cudaEvent_t start, end;
};

// Not a number if the reference is all zeros.
static double relativeError(const std::vector<float> &reference, const std::vector<float> &found) {
  double difference = 0, norm = 0;
  for (size_t i = 0; i < floats; ++i) {
    difference += double(found[i] - reference[i]) * (found[i] - reference[i]);
    norm += double(reference[i]) * reference[i];
  }
  return std::sqrt(difference / norm);
}

static void compareResults(Device &device, const Row &row) {
  const std::vector<float> reference = device.resultOf(row.builds[0].launch);
  for (const Build &build : row.builds)
    if (double error = relativeError(reference, device.resultOf(build.launch)); !(error < tolerance)) {
      std::fprintf(stderr, "%s, %s: the result differs by %g\n", row.name.c_str(), build.name, error);
      std::exit(1);
    }
}

static std::vector<float> medianMilliseconds(Device &device, const Row &row) {
  const int repeats = int(std::ceil(millisecondsPerRound / device.millisecondsOf(row.builds[0].launch, 3)));
  std::vector<std::vector<float>> times(row.builds.size());
  for (int round = 0; round < rounds; ++round)
    for (size_t i = 0; i < times.size(); ++i)
      times[i].push_back(device.millisecondsOf(row.builds[i].launch, repeats));
  std::vector<float> medians;
  for (std::vector<float> &one : times) {
    std::sort(one.begin(), one.end());
    medians.push_back(one[rounds / 2]);
  }
  return medians;
}

static void printHeading(const std::vector<Build> &builds) {
  std::string rule = "|---|---|";
  std::printf("| kernel | %s, µs |", builds[0].name);
  for (size_t i = 1; i < builds.size(); ++i) {
    std::printf(" %s |", builds[i].name);
    rule += "---|";
  }
  std::printf("\n%s\n", rule.c_str());
}

int main() {
  cudaDeviceProp properties;
  if (cudaError_t error = cudaGetDeviceProperties(&properties, 0)) {
    std::printf("no GPU: %s\n", cudaGetErrorString(error));
    return 77;
  }
  Device device;
  std::printf("%s\n\n", properties.name);
  printHeading(rows()[0].builds);
  for (const Row &row : rows()) {
    compareResults(device, row);
    const std::vector<float> times = medianMilliseconds(device, row);
    std::printf("| %s | %.1f |", row.name.c_str(), 1000 * times[0]);
    for (size_t i = 1; i < times.size(); ++i)
      std::printf(" %.2f |", times[0] / times[i]);
    std::puts("");
  }
}
