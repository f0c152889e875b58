// A compile allocates, so a function that the allocator calls under its lock gets no run-time copy.
// RUN: %cxx -O2 %s %jit -o %t 2>&1 | FileCheck %s && timeout 20 %t
#include "expect.h"
#include <mutex>

static std::mutex lock;
size_t granule = 16;

// CHECK: [[@LINE+1]]:{{.*}} warning: {{.*}} run time: the program's allocator calls it, and a compile allocates
size_t roundUp(size_t size, [[jit_specialize]] size_t unit) { return (size + unit - 1) / unit * unit; }
void *operator new(size_t size) {
  const std::lock_guard<std::mutex> held(lock);
  return malloc(roundUp(size, granule));
}
void operator delete(void *memory) noexcept { free(memory); }

int main() {
  int *volatile number = new int(3);
  EXPECT(*number == 3);
}
