// Only the symbol is a gateway into secure code. Its copies return as ordinary functions do.
// RUN: %cc --target=thumbv8m.main-none-eabi -mcmse -O0 -S %s -o - | FileCheck %s
// CHECK: __acle_se_gate:
// CHECK: bxns
// CHECK: {{^}}gate.tailored.{{[0-9]+}}:
// CHECK-NOT: bxns
__attribute__((cmse_nonsecure_entry)) int gate([[always_specialize(1)]] int service) { return service * 3; }
