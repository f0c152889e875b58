// The constant fields of a struct in registers are found beside run-time ones, at -O0 too, under each ABI.
// RUN: %cc -O0 %s -o %t && %t
// RUN: %cc -O2 %s -o %t && %t
// RUN: for t in thumbv7em-none-eabihf thumbv6m-none-eabi aarch64-linux-gnu aarch64_be-linux-gnu riscv64; do \
// RUN:   for O in 0 2; do %cc --target=$t -O$O -S -emit-llvm %s -o - | FileCheck %s || exit 1; done; done
// CHECK-NOT: call {{.*}}@unfolded(
// CHECK: tailored
// CHECK-NOT: call {{.*}}@unfolded(
typedef struct {
  float gain, offset;
} Line;
typedef struct {
  short by;
  char unused;
  int x;
} Step;
int unfolded(void);

__attribute__((noinline)) static float apply([[must_specialize]] Line line) {
  return line.gain > 1 ? line.gain + line.offset : unfolded();
}
__attribute__((noinline)) static int take([[must_specialize]] Step step) {
  return step.by > 1 ? step.x / step.by : unfolded();
}
int main(int count, char **) {
  return apply((Line){2, count}) + apply((Line){4, count}) != 8 ||
         take((Step){3, 0, 15 * count}) + take((Step){5, 0, 15 * count}) != 8;
}
