// The constant fields of a marked struct get a variant, and so do the captures of a lambda.
// RUN: %launch -O3 -Werror %s -o %t -Rpass=calltailor -Rpass-missed=calltailor 2>&1 | FileCheck %s && %t
// RUN: %launch -O0 -Werror %s -o %t && %t
// RUN: %hip -O3 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=DEVICE
// RUN: %cuda --cuda-path=%t.none --cuda-feature=+ptx80 -w -O3 --cuda-device-only -S -emit-llvm %s -o - | FileCheck %s --check-prefix=DEVICE
// CHECK-DAG: 'filter(Job)' launched specialized: job at byte 16 = 3, blocks of up to 64 threads
// CHECK-DAG: 'packed(int*, Pair)' launched specialized: pair at byte 4 = 41
// CHECK-DAG: 'filter(Job)' not specialized
// DEVICE-DAG: store i32 3000,
// DEVICE-DAG: store i32 5000,
// DEVICE-DAG: store i32 41,
// DEVICE-DAG: store i32 42,
// DEVICE-DAG: store i32 77,
// DEVICE-DAG: store i32 91,
#include "launch.h"

struct Job {
  int *data;
  long rows;
  int taps;
};
struct Pair {
  int first, second;
};
struct One {
  int only;
};
struct Nested : Pair {
  char flags : 3;
  int sizes[2];
};
__global__ void filter([[always_specialize]] Job job) { job.data[job.rows] = job.taps * 1000; }
__global__ void packed(int *data, [[always_specialize]] Pair pair) { data[pair.first] = pair.second; }
__global__ void single(int *data, [[must_specialize]] One one) { *data = one.only; }
__global__ void nested(int *data, [[always_specialize]] Nested all) {
  all.second += all.sizes[1];
  data[all.first + all.flags + all.sizes[0]] = all.second;
}
template <class Body> __global__ void each([[always_specialize]] Body body) { body(); }

static Job jobFor(int *data, int taps) { return {data, OPAQUE(100), taps}; }

int main() {
  int *data = OPAQUE((int *)nullptr);
  EXPECT(!IS_VARIANT(filter<<<1, 64>>>(Job{data, OPAQUE(100), OPAQUE(9)})));
  Kernel *three = PICKED(filter<<<1, 64>>>(Job{data, OPAQUE(100), 3}));
  Job job;
  job.data = data;
  job.rows = OPAQUE(7);
  job.taps = 5;
  EXPECT(IS_VARIANT(filter<<<1, 64>>>(job)) && launched != three);
  job.taps = OPAQUE(3);
  EXPECT(IS_VARIANT(filter<<<1, 64>>>(job)) && launched == three);
  EXPECT(IS_VARIANT(filter<<<1, 64>>>(jobFor(data, 6))));

  EXPECT(IS_VARIANT(packed<<<1, 64>>>(data, {OPAQUE(1), 41})));
  EXPECT(IS_VARIANT(single<<<1, 64>>>(data, {42})));
  EXPECT(IS_VARIANT(nested<<<1, 64>>>(data, {{OPAQUE(0), 70}, 1, {OPAQUE(2), 7}})));

  int value = 91;
  auto body = [=] __device__() { *data = value; };
  EXPECT(IS_VARIANT(each<<<1, 64>>>(body)));
}
