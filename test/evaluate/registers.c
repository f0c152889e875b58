// A local array that constant data indexes goes to registers, and the loop around it vectorizes.
// RUN: %cc -O2 -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not=alloca
// CHECK: mul <4 x i32>
struct Step {
  unsigned char multiply, to, from;
};
__attribute__((noinline)) static void rows(unsigned *restrict out, const unsigned *in, int count,
                                           [[always_specialize]] const struct Step *program) {
  for (int row = 0; row < count; ++row) {
    unsigned r[4] = {0, in[row], 3, 5};
    for (const struct Step *at = program; at->from; ++at)
      r[at->to] = at->multiply ? r[at->to] * r[at->from] : r[at->to] + r[at->from];
    out[row] = r[0];
  }
}
static const struct Step square[] = {{0, 0, 1}, {1, 0, 1}, {0, 0, 3}, {}}, scale[] = {{0, 0, 2}, {1, 0, 1}, {}};
void both(unsigned *out, const unsigned *in, int count) {
  rows(out, in, count, square);
  rows(out + count, in, count, scale);
}
