// An OpenCL kernel may call a kernel. Both symbols stay, and no body is left to trap over LDS.
// RUN: %cc -std=CL2.0 -O2 -Werror -nogpulib --target=amdgcn-amd-amdhsa -mcpu=gfx90a -S %s -o %t.s
// RUN: FileCheck %s --implicit-check-not=s_swappc --implicit-check-not=s_trap < %t.s
// CHECK-DAG: .name: inner
// CHECK-DAG: .name: outer
// CHECK-DAG: .name: tiled
kernel void inner(global int *out) { out[0] += 1; }
kernel void outer(global int *out) {
  inner(out);
  inner(out + 4);
}
kernel void tiled(global int *out) {
  local int tile[64];
  tile[out[0]] = 1;
  __builtin_amdgcn_s_barrier();
  out[1] = tile[out[2]];
}
