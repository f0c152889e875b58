// CUDA launches pick variants, unless they use the legacy interface. PTX stands in for the fat binary.
// DEFINE: %{cuda} = %cuda --cuda-path=%t.none --cuda-feature=+ptx80 -w -O2
// DEFINE: %{host} = %{cuda} --cuda-host-only -Xclang -fcuda-include-gpubinary -Xclang
// RUN: %{cuda} --cuda-device-only -S %s -o %t.ptx && FileCheck %s < %t.ptx
// RUN: %{host} %t.ptx -Xclang -target-sdk-version=12.0 -c %s -o %t.o && clang++ %t.o -o %t && %t
// RUN: %{host} %t.ptx -Xclang -target-sdk-version=9.0 -c %s -o %t.o -Rpass-missed=calltailor 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LEGACY
// LEGACY: the legacy launch interface cannot repeat a launch that a variant fails; use CUDA 9.2 or later, or -fhip-new-launch-api
// CHECK: .entry _Z6dividePii__tailored_kernel_{{[0-9]+}}(
// CHECK: .maxntid 128
//
// RUN: %{cuda} --cuda-host-only -c %s -o %t.o -Rpass-missed=calltailor 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: runs only its general kernel: the host's compile does not see the device code
// RUN: printf 'CCOB\011\000' > %t.packed
// RUN: %{host} %t.packed -c %s -o %t.o -Rpass-missed=calltailor 2>&1 | FileCheck %s --check-prefix=PACKED
// PACKED: runs only its general kernel: the device code is compressed in a format that cannot be read here
//
// With the toolkit, the real containers: plain, compressed for debugging, and relocatable.
// RUN: %if cuda-toolkit %{ %cuda -w -O2 --offload-arch=sm_90 --cuda-include-ptx=all -c %s -o %t.o && clang++ %t.o -o %t && %t %}
// RUN: %if cuda-toolkit %{ %cuda -w -O0 -g -c %s -o %t.o && clang++ %t.o -o %t && %t %}
// RUN: %if cuda-toolkit %{ %cuda -w -O2 -fgpu-rdc %s -o %t && %t %}
#include "launch.h"

__global__ __attribute__((launch_bounds(128))) void divide(int *data, [[always_specialize(3)]] int by) { *data /= by; }
template <class T> static int raise(T *kernel) { return cudaFuncSetAttribute((const void *)kernel, 8, 100); }

int main() {
  raise(divide);
  EXPECT(IS_VARIANT(divide<<<1, 1>>>(nullptr, OPAQUE(3))) && launched->attribute == 100);
  EXPECT(IS_VARIANT(divide<<<1, 1>>>(nullptr, 5)) && !IS_VARIANT(divide<<<1, 1>>>(nullptr, OPAQUE(4))));
}
