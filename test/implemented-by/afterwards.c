// Calls still merge; then the implementation is inlined or specialized, and nothing of ours is left.
// RUN: %cc -O2 -fno-math-errno %s -o %t && %t
// RUN: %cc -O2 -fno-math-errno -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not=@tiny \
// RUN:   --implicit-check-not=calltailor. --implicit-check-not=calltailor-pin --implicit-check-not=llvm.compiler.used
#include "expect.h"
#include <calltailor/attributes.h>
#include <math.h>

static double tiny(double x) { return x + 1; }
NOINLINE static double power(double x, CALLTAILOR_SPECIALIZE double y) { return FOLDED(y) ? x + y : -1; }
static volatile int calls;
NOINLINE static double counted(double x) { return x + ++calls; }
CALLTAILOR_IMPLEMENT_LIBC(double, exp, (double), tiny);
CALLTAILOR_IMPLEMENT_LIBC(double, pow, (double, double), power);
CALLTAILOR_IMPLEMENT_LIBC(double, log, (double), counted);

// CHECK: define {{.*}}@main(
int main(void) {
  const double x = OPAQUE(2.0);
  EXPECT(exp(x) == 3 && pow(x, 2.5) == 4.5 && pow(x, 3.5) == 5.5 && pow(x, x) == -1);
  EXPECT(log(x) + log(x) == 6 && calls == 1);
}
