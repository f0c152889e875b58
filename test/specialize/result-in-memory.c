// Between two rounds, -O3 takes sret from a local copy. A later call must not keep it: on AArch64 it means x8.
// RUN: %cc --target=aarch64-linux-gnu -O3 -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not='call {{.*}}tailored{{.*}}sret'
// CHECK: call {{.*}}@make.tailored
struct Big {
  unsigned cell[8];
};
static unsigned next([[always_specialize]] unsigned x) { return x + 1; }
volatile unsigned seen = 1;
__attribute__((noinline)) struct Big make([[always_specialize]] unsigned depth, [[always_specialize]] unsigned a) {
  unsigned below = depth ? make(depth - 1, 0).cell[0] : 0;
  return (struct Big){{a + below + seen}};
}
int main(void) { return make(2, next(1)).cell[0] != 5; }
