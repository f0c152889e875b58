// Each loop here stays for another reason.
// RUN: %cc -O2 -fsanitize=address -c %s -o %t.o -Rpass-missed=calltailor 2>&1 | FileCheck %s
#include <setjmp.h>
void emit(int), barrier(void) __attribute__((convergent));
int input(void);
#define NOINLINE __attribute__((noinline))
static const unsigned char table[1000] = {1, 2, 3};

// CHECK-DAG: 'jumps' keeps a loop over constant data: {{.*}} only copied, because it has control flow that cannot be copied
NOINLINE static void jumps([[always_specialize]] const char *text) {
  for (; *text; ++text) {
    __asm__ goto("" : : : : skip);
    emit(*text);
  skip:;
  }
}

// CHECK-DAG: 'twice' keeps a loop over constant data: {{.*}} only copied, because it calls setjmp
jmp_buf again;
NOINLINE static void twice([[always_specialize]] const char *text) {
  for (setjmp(again); *text; ++text)
    emit(*text);
}

// CHECK-DAG: 'reads' keeps a loop over constant data: {{.*}} only copied, because too little of it would fold
NOINLINE static void reads([[always_specialize]] const unsigned char *data) {
  for (int at = 0; at < 1000; ++at)
    emit(data[at]);
}

// CHECK-DAG: 'waits' keeps a loop over constant data: {{.*}} only copied, because it has convergent operations and run-time branches
NOINLINE static void waits([[always_specialize]] const char *text) {
  for (; *text; ++text)
    if (*text == '#' && input())
      barrier();
}

void all(void) {
  jumps("a#b"), twice("a#b"), waits("a#b#"), reads(table);
  jumps("c#"), twice("c#"), waits("#c#");
}
