// A constant at a launch gets a kernel, also one that comes through variables and the marks of host functions.
// RUN: %launch -O2 -Werror %s -o %t -Rpass=calltailor -Rpass-missed=calltailor 2>&1 | FileCheck %s && %t
// RUN: %launch -O0 -Werror %s -o %t && %t
// CHECK-DAG: 'scale(float*, float, float const*)' specialized: by = 1.5{{.*}}, bias = null
// CHECK-DAG: 'bucket(unsigned int*, unsigned int)' launched specialized: buckets = 1024
// CHECK-DAG: 'bucket(unsigned int*, unsigned int)' not specialized: the argument for parameter 'buckets' is not a constant
#include "launch.h"

__global__ void markedLater(int n);
static void launchEarly() { markedLater<<<1, 1>>>(9); }
__global__ void markedLater([[must_specialize]] int n) { asm volatile("" ::"s"(n)); }
template <class T> __global__ void neverEmitted([[always_specialize]] T n) {}
static_assert(sizeof(&neverEmitted<long>) > 0);

__global__ void bucket(unsigned *keys, [[always_specialize]] unsigned buckets) { keys[LANE] %= buckets; }
__global__ void scale(float *data, [[always_specialize]] float by, [[always_specialize]] const float *bias) {
  data[LANE] = data[LANE] * by + (bias ? bias[LANE] : 0);
}
__global__ void tile(int *out, [[must_specialize]] int rows, [[always_specialize(2, 3)]] int columns) {
  out[LANE] = rows * columns;
}

static void twice([[always_specialize]] int n) { bucket<<<1, 64>>>(nullptr, 2 * n); }
static void outer([[always_specialize]] int n) { twice(n + 1); }
void listed([[always_specialize(50)]] int n) { bucket<<<1, 64>>>(nullptr, n); }

int main() {
  unsigned buckets = 1024;
  EXPECT(IS_VARIANT(bucket<<<1, 64>>>(nullptr, buckets)));
  EXPECT(!IS_VARIANT(bucket<<<1, 64>>>(nullptr, OPAQUE(3))));
  for (int counted = 0; counted < OPAQUE(2); ++counted)
    EXPECT(!IS_VARIANT(bucket<<<1, 64>>>(nullptr, counted)));
  EXPECT(IS_VARIANT(outer(10)) && IS_VARIANT(listed(OPAQUE(50))) && !IS_VARIANT(listed(OPAQUE(51))));

  int captured = 77;
  EXPECT(IS_VARIANT(launchEarly()) && IS_VARIANT([&] { bucket<<<1, 1>>>(nullptr, captured); }()));

  float bias = 0;
  Kernel *both = PICKED(scale<<<1, 64>>>(nullptr, 1.5f, nullptr));
  EXPECT(IS_VARIANT(scale<<<1, 64>>>(nullptr, 1.5f, &bias)) && launched != both);
  EXPECT(IS_VARIANT(scale<<<1, 64>>>(nullptr, 0.0f, &bias)));
  EXPECT(!IS_VARIANT(scale<<<1, 64>>>(nullptr, OPAQUE(-0.0f), &bias)));

  Kernel *seen[3];
  for (int columns = 2; columns <= 4; ++columns) {
    EXPECT(IS_VARIANT(tile<<<1, 64>>>(nullptr, 8, OPAQUE(columns))));
    seen[columns - 2] = launched;
  }
  EXPECT(seen[0] != seen[1] && seen[1] != seen[2] && seen[0] != seen[2]);
}
