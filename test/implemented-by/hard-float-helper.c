// Arm's helpers take their numbers in integer registers, and an ordinary implementation does not.
// RUN: %cc --target=thumbv7em-none-eabihf -mcpu=cortex-m4 -O2 -S %s -o - | FileCheck %s
// CHECK-LABEL: __aeabi_dadd:
// CHECK: vmov d0, r0, r1
// CHECK: bl romAdd
// CHECK: vmov r0, r1, d0
double romAdd(double, double);
[[implemented_by(romAdd)]] double __aeabi_dadd(double, double); // NOLINT(bugprone-reserved-identifier)
double sum(double a, double b) { return a + b; }
