// A call of the back end that cannot be served is a warning at the attribute.
// RUN: %cc -O2 -fno-math-errno -DSHARED %s -o %t -lm 2>&1 | FileCheck %s --check-prefix=SHARED && timeout 5 %t
// RUN: %cc --target=avr -mmcu=atmega328 -O2 -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=AVR
#ifdef SHARED
double sin(double), cos(double);
__attribute__((noinline)) void ownBoth(double x, double *s, double *c) { *s = sin(x), *c = cos(x); }
// SHARED: :[[#@LINE+1]]:3: warning: a call of 'sincos' in 'main' does not reach 'ownBoth': the back end makes it, and other code in this module needs the original; move the implementation to a file of its own, outside full LTO
[[implemented_by(ownBoth)]] void sincos(double, double *, double *);
int main(int count, char **) { return sin(count) * cos(count) < 0; }
#else
float romAdd(float, float);
// AVR: :[[#@LINE+1]]:3: warning: a call of '__addsf3' in 'sum' does not reach 'romAdd': the back end makes it, and on this target no function can forward it
[[implemented_by(romAdd)]] float __addsf3(float, float); // NOLINT(bugprone-reserved-identifier)
float sum(float a, float b) { return a + b; }
#endif
