// A variant gets the block of its launch as its bound. A larger block takes another kernel.
// RUN: %launch -O3 %s -o %t && %t
// RUN: %launch -O0 %s -o %t && %t
// RUN: %hip -O3 -S %s -o - | grep -A1 max_flat_workgroup_size | grep -v '^--' | paste - - | sed 's/kernel[.].*//' | env LC_ALL=C sort | FileCheck %s
// CHECK-NOT: {{1024.*(own|square|authors).*tailored}}
// CHECK: 1024 {{.*}}shared{{.*}}tailored
// CHECK-NOT: {{1024.*(own|square|authors).*tailored}}
// CHECK: 128 {{.*}}shared{{.*}}tailored
// CHECK-NEXT: 128 {{.*}}own{{.*}}tailored
// CHECK-NEXT: 256 {{.*}}square{{.*}}tailored
// CHECK-NEXT: 512 {{.*}}authors
// CHECK-NEXT: 512 {{.*}}authors{{.*}}tailored
// CHECK-NEXT: 64 {{.*}}own{{.*}}tailored
// CHECK-NOT: size
// RUN: %cuda --cuda-path=%t.none --cuda-feature=+ptx80 -w -O3 --cuda-device-only -S %s -o - | FileCheck %s --check-prefix=PTX
// PTX: .entry {{.*}}square{{.*}}tailored
// PTX-NOT: .entry
// PTX: .maxntid 256
// Where there is no room for both, constants come before bounds.
// RUN: %launch -O3 %arg-max-clones=1 -w -DCUT %s -o %t && %t
#include "launch.h"

__global__ void shared(int *data, [[always_specialize(2)]] int n) { *data = n; }
static __global__ void own(int *data, [[always_specialize(64, 128)]] int head) { *data = head; }
// Another file's kernel of this name is another kernel, so it does not matter that each file has its own variable.
inline __device__ int calls;
static __global__ void square(int *data, [[always_specialize]] int n) { *data = n + calls++; }
#ifdef __HIP__
#define BOUND amdgpu_flat_work_group_size(1, 512)
#else
#define BOUND launch_bounds(512)
#endif
static __global__ __attribute__((BOUND)) void authors(int *data, [[always_specialize]] int n) { *data = n; }

struct Shape {
  dim3 block;
  explicit Shape(const dim3 &wanted) { block = wanted; }
};
static void attend(int channels, int heads) { own<<<heads, channels / heads>>>(nullptr, channels / heads); }

int main() {
  Kernel *small = PICKED(shared<<<1, 128>>>(nullptr, OPAQUE(2)));
  EXPECT(IS_VARIANT(shared<<<1, OPAQUE(129)>>>(nullptr, 2)));
#ifndef CUT
  EXPECT(launched != small && PICKED(shared<<<1, OPAQUE(100)>>>(nullptr, 2)) == small);
  EXPECT(PICKED(shared<<<1, dim3(OPAQUE(65), 2)>>>(nullptr, 2)) != small);
  EXPECT(PICKED(shared<<<1, dim3(OPAQUE(1 << 16), 1 << 16)>>>(nullptr, 2)) != small);
  EXPECT(IS_VARIANT(attend(OPAQUE(256), OPAQUE(4))) && IS_VARIANT(attend(OPAQUE(256), OPAQUE(2))));
  const dim3 tile(16, 16);
  EXPECT(IS_VARIANT(square<<<1, Shape(tile).block>>>(nullptr, 3)) && IS_VARIANT(authors<<<1, 64>>>(nullptr, 3)));
#endif
}
