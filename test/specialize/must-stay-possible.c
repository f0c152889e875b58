// What is refused for safety is narrow: these calls can all be specialized.
// RUN: %cc -O0 -c %s -o %t.o
// RUN: %cc -O0 --target=aarch64-linux-gnu -c %s -o %t.o
// RUN: %cc -O0 -c %s -o %t.o %says "'guarded' specialized"
static int first([[must_specialize]] const int *values) { return values[0]; }
static int array([[must_specialize]] int n) {
  int values[n];
  values[0] = n;
  return first(values);
}
static double same([[must_specialize]] double x) { return x; }
static double line([[must_specialize]] double x) { return same(x * 10 - 1); }
static void guarded([[must_specialize]] int n) { __asm__(".ifndef once\nonce:\n.endif\n.comm shared, 4" : : "r"(n)); }
double all(void) { return guarded(1), guarded(2), array(4) + line(0.1); }
