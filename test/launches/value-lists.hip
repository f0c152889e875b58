// Each combination of listed values has a kernel, and the launch picks it, however the program is built.
// RUN: %launch -O2 -g -Werror %s -o %t && %t
// RUN: %launch -O0 -Werror %s -o %t && %t
// RUN: %launch -O2 --offload-arch=gfx1030 --offload-compress %s -o %t && %t
// RUN: %launch -O2 --offload-arch=gfx1030 -fgpu-rdc --hip-link %s -o %t && %t
// RUN: %launch -O2 -fgpu-rdc --offload-new-driver %s -o %t && %t
// RUN: %launch -O1 -flto -fuse-ld=lld %s -o %t && %t
// RUN: rm -rf %t.d && mkdir %t.d && cd %t.d && %launch -O2 -save-temps %s -o %t && %t
//
// A variant has its constants, and the launch bounds of its kernel.
// RUN: %hip -O2 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %hip -O2 -S %s -o - | grep -c 'max_flat_workgroup_size: 128' | grep -x 5
// CHECK-LABEL: define protected amdgpu_kernel void @_Z4fill{{.*}}.tailored.kernel.
// CHECK: store i32 -16,
// CHECK-LABEL: define protected amdgpu_kernel void @_Z4fill{{.*}}.tailored.kernel.
// CHECK: store i32 16,
#include "launch.h"

struct Pair {
  long first;
  double second;
};
enum class Sign : char { minus = -1, plus = 1 };

__global__ __attribute__((amdgpu_flat_work_group_size(1, 128))) void
fill(int *out, Pair, [[always_specialize(16, 32)]] short width,
     [[always_specialize(Sign::minus, Sign::plus)]] Sign sign) {
  out[LANE] = width * int(sign);
}
template <class T> __global__ void clear(T *out, [[always_specialize(true)]] bool all) { out[all ? LANE : 0] = 0; }
static __global__ void copy(int *out, [[always_specialize(nullptr)]] int (*then)(int)) { *out = then ? then(*out) : 0; }

static Kernel *kernelFor(short width, Sign sign) {
  return PICKED(fill<<<1, 64>>>(nullptr, {}, OPAQUE(width), OPAQUE(sign)));
}
int main() {
  Kernel *general = kernelFor(7, Sign::plus);
  EXPECT(!strstr(general->name, "tailored") && kernelFor(16, Sign(0)) == general &&
         kernelFor(16 + 256, Sign::plus) == general);
  Kernel *seen[] = {general, kernelFor(16, Sign::minus), kernelFor(16, Sign::plus), kernelFor(32, Sign::minus),
                    kernelFor(32, Sign::plus)};
  for (Kernel *&one : seen)
    for (Kernel *&other : seen)
      EXPECT(&one == &other || one != other);
  EXPECT(IS_VARIANT(clear<float><<<1, 64>>>(nullptr, OPAQUE(true))));
  EXPECT(!IS_VARIANT(clear<float><<<1, 64>>>(nullptr, OPAQUE(false))));
  EXPECT(IS_VARIANT(copy<<<1, 1>>>(nullptr, OPAQUE((int (*)(int)) nullptr))));
  EXPECT(kernelCount == 10);
}
