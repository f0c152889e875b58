// Each loop here stays for another reason.
// RUN: %cc -O2 -fsanitize=address -c %s -o %t.o -Rpass-missed=calltailor 2>&1 | FileCheck %s
#include <setjmp.h>
void emit(int), barrier(void) __attribute__((convergent));
int input(void);
#define NOINLINE __attribute__((noinline))
#define FOUR(step) step step step step
static const unsigned char table[100000] = {1, 2, 3};

// CHECK-DAG: 'jumps' keeps a loop over constant data: it has control flow that cannot be copied
NOINLINE static void jumps([[always_specialize]] const char *text) {
  for (; *text; ++text) {
    __asm__ goto("" : : : : skip);
    emit(*text);
  skip:;
  }
}

// CHECK-DAG: 'twice' is not evaluated: it calls setjmp
jmp_buf again;
NOINLINE static void twice([[always_specialize]] const char *text) {
  for (setjmp(again); *text; ++text)
    emit(*text);
}

// CHECK-DAG: 'huge' keeps a loop over constant data: it would become too large
NOINLINE static void huge([[always_specialize]] const unsigned char *data) {
  for (int at = 0; at < 100000; ++at)
    if (data[at] != 1) {
      FOUR(FOUR(emit(at);))
    }
}

// CHECK-DAG: 'reads' keeps a loop over constant data: too little of it would fold
NOINLINE static void reads([[always_specialize]] const unsigned char *data) {
  for (int at = 0; at < 1000; ++at)
    emit(data[at]);
}

// CHECK-DAG: 'waits' keeps a loop over constant data: it has convergent operations and run-time branches
NOINLINE static void waits([[always_specialize]] const char *text) {
  for (; *text; ++text)
    if (*text == '#' && input())
      barrier();
}

void all(void) {
  jumps("a#b"), twice("a#b"), waits("a#b#"), huge(table), reads(table);
  jumps("c#"), twice("c#"), waits("#c#");
}
