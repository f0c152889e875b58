// In a -O0 -g build, 'step' at a call enters a jit_specialize function, and a breakpoint on its name shows a source line.
// The general body is enough here, so nothing is compiled at run time.
// UNSUPPORTED: unmarked
// RUN: clang -O0 -g -w -std=gnu2x %s -o %t.plain
// RUN: gdb -nx -batch -ex 'break main' -ex run -ex step -ex bt %t.plain 2>&1 | FileCheck %s
// RUN: %cc -O0 -g %s %jit -o %t
// RUN: env CALLTAILOR_JIT=off gdb -nx -batch -ex 'break main' -ex run -ex step -ex bt %t 2>&1 | FileCheck %s
// RUN: env CALLTAILOR_JIT=off gdb -nx -batch -ex 'break scaled' -ex run -ex bt %t 2>&1 | FileCheck %s
// CHECK: #0 {{.*}}scaled{{.*}} at {{.*}}debug-step.c:
static int scaled(int x, [[jit_specialize]] int by) { return x / by; }
int main(int count, char **) {
  int result = scaled(20, count + 3);
  return result != 5;
}
