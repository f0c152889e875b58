// A remark says whether a loop is taken for a virtual machine, and why not.
// RUN: %cc -O2 -c %s -o %t.o -Rpass=calltailor -Rpass-missed=calltailor 2>&1 | FileCheck %s
#include <setjmp.h>

struct Machine {
  const char *code;
  long value;
  jmp_buf handler;
};
void use(void *);

#define LOOP(special)                                                                                                  \
  for (const char *pc = machine->code;;)                                                                               \
    switch (*pc++) {                                                                                                   \
    case 1: use(machine); break;                                                                                       \
    case 2: pc += *pc; break;                                                                                          \
    case 3: special; break;                                                                                            \
    default: return;                                                                                                   \
    }

// CHECK-DAG: 'plain' is compiled as a virtual machine: it can enter a copy at 2 places
void plain([[jit_specialize]] struct Machine *machine) { LOOP(++machine->value) }
// CHECK-DAG: 'catches' is not compiled as a virtual machine: its loop cannot move to another function; keep setjmp, alloca, asm goto and tail recursion out of it
void catches([[jit_specialize]] struct Machine *machine) { LOOP(machine->value = setjmp(machine->handler)) }
// CHECK-DAG: 'wide' is not compiled as a virtual machine: its loop has too many live values, fetches or jumps, or a value that fits no register
void wide([[jit_specialize]] struct Machine *machine, long double factor) { LOOP(machine->value *= factor) }
