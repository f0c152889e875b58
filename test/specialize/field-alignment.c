// A constant object keeps the address of the caller's modulo its alignment, also where the pointer is not aligned.
// RUN: %cc -O0 %s -o %t && %t
// RUN: %cc -O2 %s -o %t && %t && llvm-nm %t | grep 'after.tailored'
#include "expect.h"

typedef float Four __attribute__((vector_size(16)));
struct Table {
  long tag, header;
  Four rows[2];
};
NOINLINE static Four after([[always_specialize]] const long *header, Four by) {
  Four sum = by * *(const Four *)(header + 1);
  return sum + *(const Four *)(header + 3);
}
NOINLINE static void copy([[always_specialize]] const long *header, Four *to) {
  __builtin_memcpy(to, __builtin_assume_aligned(header + 1, 16), 32);
}
int main(void) {
  struct Table table;
  table.tag = OPAQUE(1);
  table.rows[0] = (Four){1, 2, 3, 4};
  table.rows[1] = (Four){5, 6, 7, 8};
  Four rows[2];
  copy(&table.header, rows);
  EXPECT(after(&table.header, OPAQUE(rows[0]))[1] == 10 && rows[OPAQUE(1)][3] == 8);
}
