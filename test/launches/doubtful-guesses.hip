// Programs in which the front end could guess wrongly still work, and keep their listed variants.
// RUN: %launch -O3 %s -o %t %remarks && %t
// RUN: %launch -O0 %s -o %t && %t
// CHECK-DAG: 'unseen' not specialized: its address is not followed from here to a launch
// CHECK-NOT: at byte 8
#include "launch.h"

#include <sys/mman.h>

struct Job {
  int rows, taps;
};
#define USE(n) asm volatile("" ::"s"(n))
static __global__ void sized([[always_specialize]] Job job) { USE(job.taps); }
static __global__ void any([[always_specialize]] int n) { USE(n); }
static __global__ void unseen([[always_specialize]] int n) { USE(n); }
static __global__ void tuned([[always_specialize(2)]] int n) { USE(n); }
static __global__ void kept([[always_specialize(2)]] int n) { USE(n); }

// The next element of the array is no part of the argument, and here the next page is not there.
static void endOfArgument() {
  Job jobs[] = {{1, 2}, {3, 4}};
  void *arguments[] = {jobs};
  EXPECT(IS_VARIANT(hipLaunchKernel((const void *)sized, 1, 64, arguments, 0, nullptr)));
  EXPECT(IS_VARIANT(sized<<<1, 64>>>(*jobs)));
  char *pages = (char *)mmap(nullptr, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + 4096, 4096, PROT_NONE);
  void *last[] = {&(((Job *)(pages + 4096))[-1] = jobs[0])};
  EXPECT(IS_VARIANT(hipLaunchKernel((const void *)sized, 1, 64, last, 0, nullptr)));
}

static void taggedUnion() {
  struct {
    bool isPointer;
    union {
      const double *pointer;
      double value;
    };
  } scalar;
  scalar.isPointer = false;
  scalar.value = 1.5;
  any<<<1, 64>>>(scalar.isPointer ? scalar.pointer != nullptr : int(scalar.value * 2));
}

static void laterValues() {
  int n = 0;
  void *arguments[] = {&n};
  n = 5;
  EXPECT(IS_VARIANT(hipLaunchKernel((const void *)any, 1, 64, arguments, 0, nullptr)));
  n = 6;
  EXPECT(IS_VARIANT(hipLaunchKernel((const void *)any, 1, 64, arguments, 0, nullptr)));

  struct {
    int sum, last;
  } chain = {1, 0};
  TIMES4(TIMES4(chain.sum = chain.sum + chain.last; chain.last = chain.sum - chain.last;))
  EXPECT(IS_VARIANT(any<<<1, 64>>>(chain.sum)));
}

template <class Block> NOINLINE static void tune(Block &&block) { block = OPAQUE(256); }
struct Plan {
  void (*kernel)(int);
  NOINLINE void run() const { kernel<<<1, 256>>>(2); }
};

int main() {
  endOfArgument();
  taggedUnion();
  laterValues();

  int threads = 64;
  tune(threads);
  EXPECT(IS_VARIANT(tuned<<<1, threads>>>(2)));
  auto *kernel = kept;
  EXPECT(IS_VARIANT(kernel<<<1, 64>>>(2)) && IS_VARIANT(Plan{kernel}.run()));
  auto *other = unseen;
  hipFuncSetAttribute((const void *)other, 8, 100);
  Plan{other}.run();
}
