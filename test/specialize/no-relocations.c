// Position-independent firmware cannot have addresses in read-only data, so none goes into a constant object.
// RUN: %cc --target=thumbv7m-none-eabi -fropi -frwpi -O0 -S -emit-llvm %s -o - | FileCheck %s
// CHECK-NOT: constant {{.*}}@left
// CHECK: @pick.tailored
int left, right;
static int *pick([[always_specialize]] int *const *sides, int which) { return sides[which]; }
int *side(int which) {
  int *sides[2];
  sides[0] = &left;
  sides[1] = &right;
  return pick(sides, which);
}
