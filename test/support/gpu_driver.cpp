// Runs kernels on the host, a thread for each work-item and one block at a time, and prints what they wrote.
#include <cstdio>
#include <pthread.h>
#include <thread>
#include <vector>

struct Launch {
  void (*kernel)(const float *, float *, int, int);
  int number; // Only some kernels take it.
};
constexpr int blockSize = 256, size = 2 * blockSize, floats = 64 * size;
static thread_local int item;
static int block;
static pthread_barrier_t barrier;

extern "C" {
extern const Launch launches[];
int host_workitem_id_x() { return item; }
int host_workgroup_id_x() { return block; }
void host_s_barrier() { pthread_barrier_wait(&barrier); }
}

int main() {
  std::vector<float> in(floats);
  unsigned state = 1;
  for (float &value : in) {
    state = state * 1664525 + 1013904223;
    value = float(state >> 8) / (1 << 24);
  }
  pthread_barrier_init(&barrier, nullptr, blockSize);
  for (const Launch *launch = launches; launch->kernel; ++launch) {
    std::vector<float> out(floats);
    for (block = 0; block < size / blockSize; ++block) {
      std::vector<std::thread> threads(blockSize);
      for (int index = 0; index < blockSize; ++index)
        threads[index] = std::thread([&, index] {
          item = index;
          launch->kernel(in.data(), out.data(), size, launch->number);
        });
      for (std::thread &thread : threads)
        thread.join();
    }
    for (float value : out)
      if (value != 0)
        std::printf("%a\n", value);
  }
}
