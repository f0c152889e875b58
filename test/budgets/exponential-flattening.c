// Functions that call one another as Fibonacci numbers do are not each flattened up to max-inline-size.
// RUN: %cc -O1 %arg-eliminate-calls=on %arg-max-inline-size=8000 -Rpass-missed=calltailor %s -o %t 2>&1 | FileCheck %s
// RUN: %t
// CHECK: not inlined: with its own calls inlined it is larger than the whole module was; raise {{.*}}max-inline-size
static volatile int calls;
int f0(void) { return ++calls, 0; }
int f1(void) { return ++calls, 1; }
#define NEXT(name, a, b)                                                                                               \
  int name(void) { return a() + b(); }
// clang-format off
NEXT(f2, f1, f0) NEXT(f3, f2, f1) NEXT(f4, f3, f2) NEXT(f5, f4, f3) NEXT(f6, f5, f4) NEXT(f7, f6, f5) NEXT(f8, f7, f6)
NEXT(f9, f8, f7) NEXT(f10, f9, f8) NEXT(f11, f10, f9) NEXT(f12, f11, f10) NEXT(f13, f12, f11) NEXT(f14, f13, f12)
NEXT(f15, f14, f13) NEXT(f16, f15, f14) NEXT(f17, f16, f15)
int main(void) { return f17() != 1597 || calls != 2584; }
