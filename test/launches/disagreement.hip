// A value on which the host and one device disagree runs the general kernel. No missing kernel is even registered.
// RUN: %launch -O2 --offload-arch=gfx1030 %s -o %t -Rpass-missed=calltailor 2>&1 | FileCheck %s && %t
// RUN: %launch -O2 --offload-arch=gfx1030 --offload-compress %s -o %t && %t
// RUN: %launch -O2 --offload-arch=gfx1030 -fgpu-rdc --hip-link %s -o %t && %t
// RUN: %launch -O0 --offload-arch=gfx1030 -fgpu-rdc --offload-new-driver %s -o %t && %t
// RUN: not %launch -O2 -DMUST -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=MUST
// CHECK: not specialized: the device code has no kernel for the value; it must be a constant expression, and the same for the host and every device, and a pointer must be null
// MUST: disagreement.hip:[[#@LINE+28]]:{{.*}} error: parameter 'n' of 'store(int*, int)' must be specialized, but the device code has no kernel
#include "launch.h"

#ifdef __HIP_DEVICE_COMPILE__
constexpr int bySide = 5;
#else
constexpr int bySide = 6;
#endif
#ifdef __gfx1030__
constexpr int byDevice = 32;
#else
constexpr int byDevice = 64;
#endif
#ifdef MUST
#define MARK [[must_specialize]]
#else
#define MARK [[always_specialize]]
#endif

__global__ void store(int *out, MARK int n) { *out = n; }
__global__ void waves(int *out, [[always_specialize(byDevice, 8)]] int n) { *out = n; }
// The device refuses to copy this one.
__global__ void labelled([[always_specialize(1)]] int n) { asm volatile("once: s_nop 0" ::"s"(n)); }

int main() {
  hipFuncSetAttribute(reinterpret_cast<const void *>(waves), 8, 100);
  EXPECT(IS_VARIANT(store<<<1, 1>>>(nullptr, 4)) && !IS_VARIANT(labelled<<<1, 1>>>(1)));
  EXPECT(IS_VARIANT(waves<<<1, 1>>>(nullptr, 8)) && !IS_VARIANT(waves<<<1, 1>>>(nullptr, OPAQUE(64))));
  store<<<1, 1>>>(nullptr, bySide);
  EXPECT(!IS_VARIANT((void)0) && kernelCount == 7);
}
