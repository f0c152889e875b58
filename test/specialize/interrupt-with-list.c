// Nothing can call an interrupt handler's copy, so the handler does not test its list, and says so.
// RUN: %cc -O0 -mgeneral-regs-only -c %s -o %t.o -Rpass-missed=calltailor 2>&1 | FileCheck %s
// CHECK: 'onFault' does not test its listed values: it is an interrupt handler
struct Frame {
  unsigned long ip;
};
volatile unsigned long last;
__attribute__((interrupt)) void onFault(struct Frame *frame, [[always_specialize(0, 2)]] unsigned long code) {
  last = code;
}
