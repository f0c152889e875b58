// A copy writes to the global that its original wrote to through an argument, and callers must know.
// RUN: %cc -O2 %s -o %t && %t
// RUN: %cc -O2 -S -emit-llvm %s -o - | FileCheck %s
// CHECK: define {{.*}} @set.tailored.{{[0-9]+}}(i32 {{[^,]*}}) {{.*}}#[[COPY:[0-9]+]]
// CHECK: store i32 %{{.*}}, ptr @cell
// CHECK: attributes #[[COPY]] = {{.*}} memory(write
#include "expect.h"

int cell;
NOINLINE static void set([[always_specialize]] int *where, int value) { *where = value; }
int main(void) {
  int other = 0;
  cell = 1;
  set(&cell, OPAQUE(2));
  set(OPAQUE(&other), 3);
  EXPECT(cell == 2 && other == 3);
}
