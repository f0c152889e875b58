// A very large callee is not compiled again for each kernel unless that is asked for, and has one remark in each.
// The spare body that Clang makes of a kernel is never flattened.
// DEFINE: %{cl} = %cc -std=CL1.2 -O2 -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -S -emit-llvm %s -o %t.ll
// RUN: %{cl} -Rpass=calltailor -Rpass-missed=calltailor 2>&1 | FileCheck %s --implicit-check-not=remark:
// RUN: %{cl} -Rpass=calltailor %arg-eliminate-calls=on 2>&1 | FileCheck %s --check-prefix=ON --implicit-check-not=remark:
// CHECK: remark: 'stir' not inlined: 'stir' has more than 8000 instructions, too many to compile again in each caller
// ON: remark: 'twice' flattened: 2 calls inlined
#define TIMES4(step) step step step step
#define TIMES3(step) step step step

static void stir(volatile global int *out) { TIMES4(TIMES4(TIMES4(TIMES4(TIMES4(TIMES3(*out += 1;)))))) }
kernel void twice(volatile global int *out) {
  stir(out);
  stir(out + 1);
}
