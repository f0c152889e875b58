// In a -O0 -g build, a debugger shows the parameters and locals of a jit_specialize function, as it does without the mark.
// UNSUPPORTED: unmarked
// RUN: clang -O0 -g -w -std=gnu2x %s -o %t.plain
// RUN: gdb -nx -batch -ex 'break sink' -ex run -ex up -ex 'print sum' %t.plain 2>&1 | FileCheck %s
// RUN: %cc -O0 -g %s %jit -o %t
// RUN: gdb -nx -batch -ex 'break sink' -ex run -ex up -ex 'print sum' %t 2>&1 | FileCheck %s
// RUN: env CALLTAILOR_JIT=off gdb -nx -batch -ex 'break sink' -ex run -ex up -ex 'print sum' %t 2>&1 | FileCheck %s
// CHECK: scaled{{.*}}(x=20, by=4)
// CHECK: $1 = 25
void sink(int value) {}
static int scaled(int x, [[jit_specialize]] int by) {
  int sum = x + x / by;
  sink(sum);
  return sum;
}
int main(int count, char **) { return scaled(20, count + 3) != 25; }
